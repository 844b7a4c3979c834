import { newId } from "@/lib/platform/ids";
import type { StoreHarness } from "@/lib/stores/conformance/harness";
import { PostgresConfig } from "@/lib/stores/postgres/config";
import { postgresDriver } from "@/lib/stores/postgres/driver";
import { connect } from "@/lib/testing/postgres";
import { startTripwire } from "@/lib/testing/tripwire";
import { createWarehouse } from "@/lib/testing/warehouse";

const rows = (ids: number[]) => `SELECT unnest(ARRAY[${ids}]::int[]) AS id`;

/** Fails as a view is defined again, or as rows are written to a table. `name` has its schema. */
const breaking = (name: string) => `
  CREATE SCHEMA broken;
  CREATE FUNCTION broken.view() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
    IF '${name}' IN (SELECT object_identity FROM pg_event_trigger_ddl_commands()) THEN RAISE 'broken'; END IF;
  END $$;
  CREATE EVENT TRIGGER broken ON ddl_command_end WHEN TAG IN ('CREATE VIEW') EXECUTE FUNCTION broken.view();
  CREATE FUNCTION broken.rows() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'broken'; END $$;
  CREATE TRIGGER broken AFTER INSERT ON ${name} EXECUTE FUNCTION broken.rows()`;

export async function postgresHarness() {
  const warehouse = await createWarehouse();
  const wire = await startTripwire(warehouse.store.url);
  const [writer, admin] = await Promise.all([connect(warehouse.writer.url), connect(warehouse.admin.url)]);
  const read = async (schema: string, table: string): Promise<number[]> => {
    const found = await admin.query("SELECT WHERE to_regclass($1) IS NOT NULL", [`${schema}.${table}`]);
    return found.rowCount ? (await writer.query(`TABLE ${schema}.${table}`)).rows.map(({ id }) => id) : [];
  };
  const harness: StoreHarness = {
    store: postgresDriver.connect(PostgresConfig.parse({ ...warehouse.store, url: wire.url })),
    newPlace: async () => ({ target: `target_${newId()}`, tables: ["orders", "refunds", "users"] }),
    async write({ name }, table, ids) {
      await writer.query(
        `DROP TABLE IF EXISTS ${name}.${table}; CREATE TABLE ${name}.${table} AS ${rows(ids)}`,
      );
    },
    read,
    lose: (what) => void wire.lose(what, /SAVEPOINT guarded/).then(() => wire.cut()),
    async breakTable(schema, table) {
      await admin.query(breaking(`${schema}.${table}`));
      return () => admin.query("DROP SCHEMA broken CASCADE");
    },
    async cutBranch() {
      const name = `staging_${newId()}`;
      await writer.query(`CREATE SCHEMA ${name}`);
      return name;
    },
    readBranch: ({ name }, table) => read(name, table),
    async bypass(target, table, ids) {
      const view = `${target}.${table}`;
      await admin.query(
        `DROP VIEW ${view}; CREATE VIEW ${view} AS ${rows(ids)}; GRANT SELECT ON ${view} TO PUBLIC`,
      );
    },
  };
  async function stop(): Promise<void> {
    await Promise.all([writer.end(), admin.end()]);
    wire.close();
    await warehouse.drop();
  }
  return { ...harness, warehouse, stop };
}
