import { type Relation, relationsIn } from "./catalog";
import { lockName, type Session, select } from "./connection";
import { literal } from "./names";

// Tidegate's own tables in the warehouse. They change in the transaction that changes the target,
// so they are the truth about it even when our own database has not heard the outcome.
const CREATE_LEDGER = `
  CREATE SCHEMA IF NOT EXISTS tidegate;
  CREATE TABLE IF NOT EXISTS tidegate.receipts (
    operation text PRIMARY KEY,
    applied boolean NOT NULL,
    details jsonb NOT NULL DEFAULT '{}',
    at timestamptz NOT NULL DEFAULT now()
  );
  CREATE TABLE IF NOT EXISTS tidegate.served (
    target text,
    name text,
    version text,
    PRIMARY KEY (target, name)
  );
  CREATE TABLE IF NOT EXISTS tidegate.changes (
    target text,
    seq bigint GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    version text NOT NULL,
    PRIMARY KEY (target, seq)
  );
  CREATE TABLE IF NOT EXISTS tidegate.padding (
    target text,
    name text,
    column_name text,
    PRIMARY KEY (target, name, column_name)
  )`;

export async function ensureLedger(session: Session): Promise<void> {
  if ((await select(session, "SELECT WHERE to_regclass('tidegate.served') IS NOT NULL")).length > 0) return;
  await lockName(session, "ledger");
  await session.query(CREATE_LEDGER);
}

/** For each table that we serve, its version's schema. Null while it is empty after a rollback. */
export type ServedVersions = Map<string, string | null>;

export async function servedVersions(session: Session, target: string): Promise<ServedVersions> {
  const rows = await select<{ name: string; version: string | null }>(
    session,
    "SELECT name, version FROM tidegate.served WHERE target = $1",
    [target],
  );
  return new Map(rows.map(({ name, version }) => [name, version]));
}

export function recordServed(target: string, name: string, version: string | null): string {
  return `INSERT INTO tidegate.served VALUES (${literal(target)}, ${literal(name)}, ${version ? literal(version) : "NULL"})
          ON CONFLICT (target, name) DO UPDATE SET version = excluded.version`;
}

export function forgetServed(target: string, name: string): string {
  return `DELETE FROM tidegate.served WHERE (target, name) = (${literal(target)}, ${literal(name)})`;
}

/** What stands under a table's name in the target. */
export type Slot =
  | { kind: "free" }
  | { kind: "foreign"; relation: Relation }
  /** Our stable view. `table` is what it reads, or null while it is empty. */
  | { kind: "served"; view: Relation; table: Relation | null };

export async function slotsIn(
  session: Session,
  target: string,
  names: readonly string[],
): Promise<Map<string, Slot>> {
  const relations = await relationsIn(session, target, names);
  // A view is ours only while it reads exactly what the ledger says: anyone could have replaced it.
  const ours = await select<{ name: string; version: string | null }>(
    session,
    `SELECT s.name, s.version
     FROM tidegate.served s
     JOIN pg_class v ON v.relnamespace = to_regnamespace(quote_ident(s.target)) AND v.relname = s.name::name
     WHERE s.target = $1 AND s.name = ANY($2) AND v.relkind = 'v' AND pg_has_role(v.relowner, 'USAGE')
       AND ARRAY(SELECT DISTINCT d.refobjid::regclass::text
                 FROM pg_rewrite r JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
                 WHERE r.ev_class = v.oid AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> v.oid)
           = array_remove(ARRAY[quote_ident(s.version) || '.' || quote_ident(s.name)], NULL)`,
    [target, names],
  );
  const tables: Relation[] = [];
  for (const version of new Set(ours.map((row) => row.version))) {
    if (version) tables.push(...(await relationsIn(session, version, names)));
  }

  const slotOf = (name: string): Slot => {
    const relation = relations.find((candidate) => candidate.name === name);
    const served = ours.find((candidate) => candidate.name === name);
    if (!relation) return { kind: "free" };
    if (!served) return { kind: "foreign", relation };
    const table = tables.find((candidate) => candidate.schema === served.version && candidate.name === name);
    return { kind: "served", view: relation, table: table ?? null };
  };
  return new Map(names.map((name) => [name, slotOf(name)]));
}
