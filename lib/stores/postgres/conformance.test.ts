import { test } from "vitest";
import { newId } from "@/lib/platform/ids";
import { connect } from "@/lib/testing/postgres";
import { startTripwire } from "@/lib/testing/tripwire";
import { createWarehouse } from "@/lib/testing/warehouse";
import { expectDocumented } from "../conformance/documented";
import { describeConformance } from "../conformance/suite";
import { PostgresConfig } from "./config";
import { postgresDriver } from "./driver";

const storeAt = (settings: object) => postgresDriver.connect(PostgresConfig.parse(settings));
const rows = (ids: number[]) => `SELECT unnest(ARRAY[${ids}]::int[]) AS id`;

describeConformance("Postgres", async () => {
  const warehouse = await createWarehouse();
  const wire = await startTripwire(warehouse.store.url);
  const [writer, admin] = await Promise.all([connect(warehouse.writer.url), connect(warehouse.admin.url)]);
  const read = async (schema: string, table: string): Promise<number[]> => {
    const found = await admin.query("SELECT WHERE to_regclass($1) IS NOT NULL", [`${schema}.${table}`]);
    return found.rowCount ? (await writer.query(`TABLE ${schema}.${table}`)).rows.map(({ id }) => id) : [];
  };
  return {
    store: storeAt({ ...warehouse.store, url: wire.url }),
    newPlace: async () => ({ target: `target_${newId()}`, tables: ["orders", "refunds", "users"] }),
    async write({ name }, table, ids) {
      await writer.query(
        `DROP TABLE IF EXISTS ${name}.${table}; CREATE TABLE ${name}.${table} AS ${rows(ids)}`,
      );
    },
    read,
    lose: (what) => void wire.lose(what, /SAVEPOINT guarded/).then(() => wire.cut()),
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
    async stop() {
      await Promise.all([writer.end(), admin.end()]);
      wire.close();
      await warehouse.drop();
    },
  };
});

test("the docs list the weaker guarantees of a store with no writer role", () => {
  expectDocumented(
    "Postgres, no writerRole",
    storeAt({ kind: "postgres", url: "postgresql://gate@localhost/db" }),
  );
});
