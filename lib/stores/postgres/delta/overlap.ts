import type { Change } from "../../store";
import { relationsIn } from "../catalog";
import { type Session, select } from "../connection";
import { qualified } from "../names";
import { imageName, imagesSchema } from "./images";
import { exists, isReplacedBy, type Load, newRows, readLoads, scopeOf } from "./load";

/** The number of the last delta, or rollback of one, in a target. */
export async function lastChange(session: Session, target: string): Promise<string> {
  const [last] = await select<{ seq: string }>(
    session,
    "SELECT coalesce(max(seq), 0) AS seq FROM tidegate.changes WHERE target = $1",
    [target],
  );
  return last?.seq ?? "0";
}

export async function recordChanges(session: Session, loads: readonly Load[]): Promise<void> {
  for (const { target, name, version } of loads) {
    await session.query("INSERT INTO tidegate.changes (target, name, version) VALUES ($1, $2, $3)", [
      target,
      name,
      version,
    ]);
  }
}

async function overlaps(session: Session, load: Load, version: string): Promise<boolean> {
  const scope = scopeOf(load);
  const names = [imageName(load.name, "before"), imageName(load.name, "after")];
  const images = await relationsIn(session, imagesSchema(version), names);
  const canTell =
    images.length === names.length &&
    images.every(({ columns }) => scope.every((name) => columns.some((own) => own.name === name)));
  if (load.load === "replace" || !canTell) return true;
  const touched = images.map(
    ({ schema, name }) =>
      `SELECT FROM ${qualified(schema, name)} AS live WHERE ${isReplacedBy(load, newRows(load))}`,
  );
  return exists(session, touched.join(" UNION ALL "));
}

/** Why a change is stale: rows that one of its deltas would replace have been changed since `since`. */
export async function whyOverlapped(
  session: Session,
  change: Change,
  since: string,
): Promise<string | undefined> {
  for (const load of await readLoads(session, change)) {
    if (load.load === "append" || !load.sealed) continue;
    const later = await select<{ version: string }>(
      session,
      "SELECT DISTINCT version FROM tidegate.changes WHERE target = $1 AND name = $2 AND seq > $3",
      [load.target, load.name, since],
    );
    for (const { version } of later) {
      if (!(await overlaps(session, load, version))) continue;
      const what = { upsert: "Keys", partition: "Partitions" }[load.load as string] ?? "Rows";
      return `${what} of \`${load.name}\` that it would replace changed after this branch was cut.`;
    }
  }
  return undefined;
}
