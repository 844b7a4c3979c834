import type { Warehouse } from "../warehouse";

// Triggers in the warehouse note what a table of a target holds after each change. They write in the
// changing transaction, so they miss no version, however briefly it was live, and owe Tidegate nothing.
const INSTALL = `
  CREATE SCHEMA witness;
  CREATE TABLE witness.notes (
    seq bigserial, xid xid8 DEFAULT pg_current_xact_id(), at timestamptz DEFAULT clock_timestamp(),
    target text, name text, stamps text[], bad text[]);
  CREATE FUNCTION witness.note(target text, name text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    EXECUTE format(
      'INSERT INTO witness.notes (target, name, stamps, bad)
       SELECT %1$L, %2$L, ARRAY(SELECT stamp FROM %1$I.%2$I ORDER BY stamp COLLATE "C"),
              ARRAY(SELECT stamp FROM %1$I.%2$I WHERE amount < 0)', target, name);
  END $$;
  CREATE FUNCTION witness.on_rows() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
    PERFORM witness.note(TG_TABLE_SCHEMA, TG_TABLE_NAME);
    RETURN NULL;
  END $$;
  CREATE FUNCTION witness.on_view() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
    PERFORM witness.note(schema_name, split_part(object_identity, '.', 2))
    FROM pg_event_trigger_ddl_commands() WHERE object_type = 'view' AND schema_name LIKE 'target%';
  END $$;
  CREATE EVENT TRIGGER witness ON ddl_command_end WHEN TAG IN ('CREATE VIEW') EXECUTE FUNCTION witness.on_view()`;

export const COLUMNS = "id int, stamp text, amount int";

/** One committed change to a target: the stamp of each row of each table that it touched, and those of bad rows. */
export type Change = { at: Date; tables: Record<string, string[]>; bad: string[] };

export async function installWitness({ admin }: Warehouse): Promise<void> {
  await admin.sql(INSTALL);
}

/** Makes a real table in a target, to be appended to. A view is witnessed without this. */
export async function createWitnessedTable(
  warehouse: Warehouse,
  target: string,
  name: string,
): Promise<void> {
  await warehouse.gate.sql(
    `CREATE SCHEMA IF NOT EXISTS ${target}; CREATE TABLE ${target}.${name} (${COLUMNS})`,
  );
  await warehouse.admin.sql(
    `CREATE TRIGGER witness AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON ${target}.${name}
     EXECUTE FUNCTION witness.on_rows()`,
  );
}

export async function witnessedChanges({ admin }: Warehouse, target: string): Promise<Change[]> {
  const changes = await admin.sql(
    `SELECT min(at) AS at, json_object_agg(name, stamps ORDER BY seq) AS tables,
            coalesce(array_agg(bad[1]) FILTER (WHERE bad <> '{}'), '{}') AS bad
     FROM witness.notes WHERE target = $1 GROUP BY xid ORDER BY max(seq)`,
    [target],
  );
  return changes as Change[];
}
