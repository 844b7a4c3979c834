import { currentRole, type Relation, relationsIn } from "./catalog";
import { type PostgresConfig, reviewersOf } from "./config";
import { execute, type Session, select } from "./connection";
import { grantSelect, grantsOn, revokeAll } from "./grants";
import { qualified, quote } from "./names";

// Two ways to bring a relation into a version's schema, beyond the reach of whoever made it. A
// revoked grant or a trigger would not do, since the owner can undo either.

/** A table and its partitions. `$1` is its oid. */
const FAMILY = "(SELECT $1::oid UNION SELECT relid FROM pg_partition_tree($1::oid::regclass))";

/** Why moving this table would leave a way to change it, or would change what it shows. */
export async function whyNotMovable(session: Session, relation: Relation): Promise<string | undefined> {
  if (relation.kind !== "table") return `it is a ${relation.kind}`;
  if (relation.isPartition) return "it is a partition of another table";
  const [found] = await select<{ reason: string }>(
    session,
    `SELECT reason FROM pg_class c, LATERAL (VALUES
       (NOT pg_has_role(c.relowner, 'USAGE'), 'it belongs to role ' || c.relowner::regrole),
       (c.relkind = 'f', 'a partition of it is a foreign table'),
       (c.relnamespace <> to_regnamespace(quote_ident($2)), 'a partition of it lies in another schema'),
       (c.relkind = 'r' AND NOT c.relispartition
          AND EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent)), 'it takes part in inheritance'),
       (c.relrowsecurity OR EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid), 'it has row-level security'),
       (c.reloftype <> 0, 'it is a typed table'),
       (EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid), 'it has a rule'),
       (EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal), 'it has a trigger')
     ) test (holds, reason)
     WHERE c.oid IN ${FAMILY} AND holds LIMIT 1`,
    [relation.oid, relation.schema],
  );
  return found?.reason;
}

/**
 * Whether a table leans on something that its writer can still change or that goes with the branch:
 * a type or a sequence in its schema, or any function that is not built in or from an extension.
 */
export async function leansOnWriter(session: Session, relation: Relation): Promise<boolean> {
  const found = await select(
    session,
    `WITH part (classid, objid) AS (
       SELECT 'pg_class'::regclass::oid, oid FROM ${FAMILY} family (oid)
       UNION
       SELECT classid, objid FROM pg_depend
       WHERE refclassid = 'pg_class'::regclass AND refobjid IN ${FAMILY} AND deptype IN ('a', 'i')
     )
     SELECT FROM part JOIN pg_depend d USING (classid, objid)
     WHERE d.deptype = 'n' AND (d.refclassid, d.refobjid) NOT IN (SELECT * FROM part)
       AND NOT EXISTS (SELECT FROM pg_constraint
                       WHERE d.classid = 'pg_constraint'::regclass AND oid = d.objid AND contype = 'f')
       AND CASE d.refclassid
             WHEN 'pg_proc'::regclass THEN NOT EXISTS (
               SELECT FROM pg_depend e WHERE (e.classid, e.objid, e.deptype) = (d.refclassid, d.refobjid, 'e'))
             ELSE (pg_identify_object(d.refclassid, d.refobjid, 0)).schema IN ($2, quote_ident($2))
           END
     LIMIT 1`,
    [relation.oid, relation.schema],
  );
  return found.length > 0;
}

/** A cascading foreign key would let a delete elsewhere reach sealed rows. */
export function foreignKeysOf(
  session: Session,
  relation: Relation,
): Promise<{ name: string; table: string }[]> {
  return select(
    session,
    `SELECT conname AS name, conrelid::regclass::text AS table FROM pg_constraint
     WHERE conrelid IN ${FAMILY} AND contype = 'f' AND conparentid = 0`,
    [relation.oid],
  );
}

export async function dropForeignKeys(session: Session, relation: Relation): Promise<string[]> {
  const keys = await foreignKeysOf(session, relation);
  return keys.map(({ name, table }) => `ALTER TABLE ${table} DROP CONSTRAINT ${quote(name)}`);
}

/** Statements that move a table and its partitions to `schema`, with a new owner and no other grant. */
export async function moveTable(
  session: Session,
  relation: Relation,
  schema: string,
  owner?: string,
): Promise<string[]> {
  const family = await select<{ oid: number; name: string; isUnlogged: boolean }>(
    session,
    `SELECT oid, relname AS name, relpersistence = 'u' AS "isUnlogged" FROM pg_class WHERE oid IN ${FAMILY}`,
    [relation.oid],
  );
  const statements: string[] = [];
  for (const { oid, name, isUnlogged } of family) {
    const moved = qualified(schema, name);
    const grantees = (await grantsOn(session, oid)).map(({ grantee }) => grantee);
    statements.push(
      `ALTER TABLE ${qualified(relation.schema, name)} SET SCHEMA ${quote(schema)}`,
      `ALTER TABLE ${moved} OWNER TO CURRENT_USER`,
      ...revokeAll(moved, grantees),
      // An unlogged table comes back empty after a crash.
      ...(isUnlogged ? [`ALTER TABLE ${moved} SET LOGGED`] : []),
      ...(owner ? [`ALTER TABLE ${moved} OWNER TO ${quote(owner)}`] : []),
    );
  }
  return statements;
}

/** The columns to select, with each type that lives in `fleeting` turned into a built-in one. */
async function lastingColumns(
  session: Session,
  relation: Relation,
  fleeting: string | null,
): Promise<string> {
  const columns = await select<{ name: string; cast: string | null }>(
    session,
    `SELECT a.attname AS name, CASE
       WHEN t.typnamespace IS DISTINCT FROM to_regnamespace(quote_ident($2)) THEN NULL
       WHEN base.typnamespace <> t.typnamespace THEN format_type(base.oid, t.typtypmod)
       WHEN t.typcategory = 'A' THEN 'text[]' ELSE 'text' END AS cast
     FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
     WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`,
    [relation.oid, fleeting],
  );
  return columns
    .map(({ name, cast }) => (cast ? `${quote(name)}::${cast} AS ${quote(name)}` : quote(name)))
    .join(", ");
}

/** B-tree indexes on plain columns, so that a copy is as quick to read as its source. */
async function plainIndexes(session: Session, relation: Relation, copy: string): Promise<string[]> {
  const indexes = await select<{ columns: string }>(
    session,
    `SELECT (SELECT string_agg(pg_get_indexdef(i.indexrelid, position, false), ', ' ORDER BY position)
             FROM generate_series(1, i.indnkeyatts) position) AS columns
     FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am am ON am.oid = c.relam
     WHERE i.indrelid = $1 AND i.indexprs IS NULL AND i.indpred IS NULL AND am.amname = 'btree'`,
    [relation.oid],
  );
  return indexes.map(({ columns }) => `CREATE INDEX ON ${copy} (${columns})`);
}

/** Copies what a relation shows now into a plain table in `schema`. */
export async function copyRelation(
  session: Session,
  relation: Relation,
  schema: string,
  { fromBranch }: { fromBranch: boolean },
): Promise<void> {
  const copy = qualified(schema, relation.name);
  const columns = await lastingColumns(session, relation, fromBranch ? relation.schema : null);
  const read = `SELECT ${columns} FROM ${qualified(relation.schema, relation.name)}`;
  const scratch = quote(`${schema}_copy`);
  // Reading a view runs its owner's functions. A materialized view is filled as its creator, with
  // no way back to our role, so that code never holds the rights that unseal a version.
  const asOwner = [
    `CREATE SCHEMA ${scratch}`,
    `GRANT USAGE, CREATE ON SCHEMA ${scratch} TO ${quote(relation.owner)}`,
    `SET LOCAL ROLE ${quote(relation.owner)}`,
    `SET LOCAL search_path = ${quote(relation.schema)}, public`,
    `CREATE MATERIALIZED VIEW ${scratch}.content AS ${read}`,
    "RESET ROLE",
    "SET LOCAL search_path = pg_catalog, pg_temp",
    `CREATE TABLE ${copy} AS TABLE ${scratch}.content`,
    `DROP SCHEMA ${scratch} CASCADE`,
  ];
  const isAnothers = relation.canAlter && relation.owner !== (await currentRole(session));
  await execute(session, [
    ...(isAnothers ? asOwner : [`CREATE TABLE ${copy} AS ${read}`]),
    ...(await plainIndexes(session, relation, copy)),
  ]);
  // Default privileges may have handed the copy to others.
  for (const { oid } of await relationsIn(session, schema, [relation.name])) {
    const grantees = (await grantsOn(session, oid)).map(({ grantee }) => grantee);
    await execute(session, revokeAll(copy, grantees));
  }
}

/** Lets the writer and the reviewer read a version, so that the person on call can query it. */
export function openToReviewers(config: PostgresConfig, schema: string): string[] {
  const roles = reviewersOf(config).map(quote);
  if (roles.length === 0) return [];
  return [
    `GRANT USAGE ON SCHEMA ${quote(schema)} TO ${roles.join(", ")}`,
    ...grantSelect(`ALL TABLES IN SCHEMA ${quote(schema)}`, roles),
  ];
}
