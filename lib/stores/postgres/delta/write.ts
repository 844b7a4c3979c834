import { listNames } from "@/lib/platform/text";
import { execute, type Session } from "../connection";
import { quote } from "../names";
import { Refusal } from "../operation";
import {
  exists,
  imageSql,
  imagesSchema,
  isReplacedBy,
  type Load,
  listOf,
  liveSql,
  newRows,
  sameIn,
  scopeOf,
} from "./load";
import { repeatedIn } from "./obstacles";

/** Keeps other writers out until the transaction ends. Readers go on as before. */
export async function lockTables(session: Session, loads: readonly Load[]): Promise<void> {
  if (loads.length === 0) return;
  await execute(session, [
    `LOCK TABLE ${loads.map(liveSql).join(", ")} IN SHARE ROW EXCLUSIVE MODE`,
    // Triggers and operators expect the usual names, and the cost of an index lookup decides
    // whether a delta is joined row by row or by reading the whole table.
    `SET LOCAL search_path = pg_catalog, ${quote(loads[0]?.target ?? "")}, public, pg_temp`,
    "SET LOCAL random_page_cost = 1.1",
  ]);
}

/**
 * Runs every table's changes as one statement. Foreign keys are then checked once, at its end, so the
 * tables need no order and a parent row can be replaced under its children.
 */
export async function changeAtOnce(session: Session, parts: readonly string[]): Promise<void> {
  await execute(session, [
    `WITH ${parts.join(",\n")} SELECT`,
    "SET CONSTRAINTS ALL IMMEDIATE",
    "SET LOCAL search_path = pg_catalog, pg_temp",
  ]);
}

/** The parts of one statement that write `rows` over what they replace, leaving `kept_N` and `added_N`. */
export function putRows(load: Load, rows: string, given: readonly string[], n: number): string[] {
  const writable = load.liveColumns.filter(({ name, isGenerated }) => given.includes(name) && !isGenerated);
  const columns = listOf(writable.map(({ name }) => name));
  const table = `${liveSql(load)} AS live`;
  const insert = (condition: string): string =>
    `added_${n} AS (INSERT INTO ${liveSql(load)} (${columns}) OVERRIDING SYSTEM VALUE
                    SELECT ${columns} FROM ${rows} AS new WHERE ${condition} RETURNING *)`;
  // Reading `gone_N` first makes its rows give up their unique values before the new ones need them.
  const afterRemovals = `(SELECT count(*) FROM gone_${n}) >= 0`;
  if (load.load !== "upsert")
    return [`kept_${n} AS (SELECT * FROM ${table} WHERE false)`, insert(afterRemovals)];

  const key = scopeOf(load);
  const match = sameIn(key, "new", "live");
  const updated = writable.filter(({ name, isAlwaysIdentity }) => !key.includes(name) && !isAlwaysIdentity);
  const assignments = updated.map(({ name }) => `${quote(name)} = new.${quote(name)}`).join(", ");
  return [
    // An UPDATE, since deleting a row to insert it again would set off cascading foreign keys.
    updated.length > 0
      ? `kept_${n} AS (UPDATE ${table} SET ${assignments} FROM ${rows} AS new WHERE ${match} AND ${afterRemovals} RETURNING live.*)`
      : `kept_${n} AS (SELECT * FROM ${table} WHERE ${isReplacedBy(load, rows)})`,
    insert(`NOT EXISTS (SELECT FROM ${table} WHERE ${match}) AND (SELECT count(*) FROM kept_${n}) >= 0`),
  ];
}

/** DELETE, since TRUNCATE would show a reader with an older snapshot an empty table. */
export function removeRows(load: Load, condition: string, n: number): string {
  return `gone_${n} AS (DELETE FROM ${liveSql(load)} AS live WHERE ${condition} RETURNING 1)`;
}

export async function copyReplacedRows(
  session: Session,
  load: Load,
  image: "audited" | "before",
): Promise<void> {
  const copy = imageSql(load, image);
  await execute(session, [
    `CREATE SCHEMA IF NOT EXISTS ${quote(imagesSchema(load.version))}`,
    `DROP TABLE IF EXISTS ${copy}`,
    `CREATE TABLE ${copy} AS SELECT * FROM ${liveSql(load)} AS live WHERE ${isReplacedBy(load, newRows(load))}`,
  ]);
  const key = scopeOf(load);
  if (load.load === "upsert" && (await exists(session, repeatedIn(copy, key)))) {
    throw new Refusal(
      "lasting",
      `The live \`${load.name}\` has several rows for one ${listNames(key)} of this delta.`,
    );
  }
}

/** Writes deltas into their locked tables. With `keepImage`, also keeps each row as the table stored it. */
export async function writeDeltas(
  session: Session,
  loads: readonly Load[],
  { keepImage }: { keepImage: boolean },
): Promise<void> {
  if (loads.length === 0) return;
  if (keepImage) {
    await execute(
      session,
      loads.map((load) => `CREATE TABLE ${imageSql(load, "after")} AS TABLE ${liveSql(load)} WITH NO DATA`),
    );
  }
  const parts = loads.flatMap((load, n) => [
    removeRows(load, load.load === "upsert" ? "false" : isReplacedBy(load, newRows(load)), n),
    ...putRows(
      load,
      newRows(load),
      (load.sealed?.columns ?? []).map(({ name }) => name),
      n,
    ),
    ...(keepImage
      ? [`image_${n} AS (INSERT INTO ${imageSql(load, "after")} TABLE kept_${n} UNION ALL TABLE added_${n})`]
      : []),
  ]);
  await changeAtOnce(session, parts);
}
