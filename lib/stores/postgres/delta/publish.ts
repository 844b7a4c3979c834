import { setTimeout as sleep } from "node:timers/promises";
import type { Change } from "../../store";
import type { PostgresConfig } from "../config";
import { execute, inTransaction, LOCK_NOT_AVAILABLE, type Session, sqlState } from "../connection";
import { literal, qualified, quote } from "../names";
import { Refusal } from "../operation";
import { createTarget, firstGrants } from "../swap";
import { addedColumns, exists, type Load, listOf, liveSql, readLoads, scopeOf } from "./load";
import { tableObstacles } from "./obstacles";
import { recordChanges, whyOverlapped } from "./overlap";
import { quarantineRows } from "./quarantine";
import { copyReplacedRows, lockTables, writeDeltas } from "./write";

/** A column of a real table that no live publish has filled: `[table, column]`. */
export type Padding = [string, string];

export function recordPadding(target: string, [table, column]: Padding): string {
  return `INSERT INTO tidegate.padding VALUES (${[target, table, column].map(literal)}) ON CONFLICT DO NOTHING`;
}

async function createTable(session: Session, config: PostgresConfig, load: Load): Promise<void> {
  const sealed = qualified(load.version, load.name);
  await execute(session, [
    ...(await createTarget(session, config, load.target)),
    `CREATE TABLE ${liveSql(load)} (LIKE ${sealed} INCLUDING INDEXES INCLUDING CONSTRAINTS INCLUDING COMMENTS)`,
    ...(await firstGrants(session, config, load.target, load.name)),
  ]);
  // Later deltas find their rows, and check their keys, through these.
  for (const columns of [load.key ?? [], scopeOf(load)]) {
    const leading = `SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
                     WHERE indrelid = ${literal(liveSql(load))}::regclass AND attname = ${literal(columns[0] ?? "")}`;
    if (columns.length === 0 || (await exists(session, leading))) continue;
    await session.query(`CREATE INDEX ON ${liveSql(load)} (${listOf(columns)})`);
  }
}

/**
 * In a transaction of its own, since its lock keeps readers out and must not last as long as the
 * delta. If the publish then fails, an empty column remains, which counts as padding.
 */
async function addColumns(
  config: PostgresConfig,
  load: Load,
  keepWaiting: (cause: string) => Promise<void>,
): Promise<void> {
  const statements = addedColumns(load).flatMap(({ name, type }) => [
    `ALTER TABLE ${liveSql(load)} ADD IF NOT EXISTS ${quote(name)} ${type}`,
    recordPadding(load.target, [load.name, name]),
  ]);
  while (statements.length > 0) {
    try {
      return await inTransaction(config, (other) =>
        execute(other, ["SET LOCAL lock_timeout = 100", ...statements]),
      );
    } catch (error) {
      if (sqlState(error) !== LOCK_NOT_AVAILABLE) throw error;
      await keepWaiting(`readers of \`${load.name}\`, to add a column`);
      await sleep(Math.random() * 1000);
    }
  }
}

/** Writes a change's deltas in the caller's transaction. Gives the padding that they filled. */
export async function publishDeltas(
  session: Session,
  config: PostgresConfig,
  change: Change,
  since: string,
  keepWaiting: (cause: string) => Promise<void>,
): Promise<Padding[]> {
  const found = await readLoads(session, change);
  if (found.length === 0) return [];
  for (const load of found) {
    const [obstacle] = await tableObstacles(session, load);
    if (obstacle) throw new Refusal("lasting", obstacle);
  }
  const overlap = await whyOverlapped(session, change, since);
  if (overlap) throw new Refusal("moved", overlap);
  for (const load of found) {
    await (load.slot.kind === "free"
      ? createTable(session, config, load)
      : addColumns(config, load, keepWaiting));
  }

  await lockTables(session, found);
  const loads = await readLoads(session, change);
  for (const load of loads) await copyReplacedRows(session, load, "before");
  await writeDeltas(session, loads, { keepImage: true });
  for (const load of loads) await quarantineRows(session, config, load);
  await recordChanges(session, loads);

  const filled = loads.flatMap(({ name, liveColumns, sealed }) =>
    liveColumns
      .filter((live) => live.isPadding && sealed?.columns.some((own) => own.name === live.name))
      .map((live): Padding => [name, live.name]),
  );
  await execute(
    session,
    filled.map(
      (padding) =>
        `DELETE FROM tidegate.padding WHERE (target, name, column_name) = (${[change.target, ...padding].map(literal)})`,
    ),
  );
  return filled;
}
