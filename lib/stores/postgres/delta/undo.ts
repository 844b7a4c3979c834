import { plural } from "@/lib/platform/text";
import type { Change } from "../../store";
import { relationsIn } from "../catalog";
import { execute, type Session, select } from "../connection";
import { quote, typed } from "../names";
import { Refusal } from "../operation";
import {
  imageName,
  imageSql,
  imagesSchema,
  isReplacedBy,
  type Load,
  listOf,
  liveSql,
  liveTableOf,
  readLoads,
  sameIn,
} from "./load";
import { recordChanges } from "./overlap";
import { type Padding, recordPadding } from "./publish";
import { clearQuarantine } from "./quarantine";
import { changeAtOnce, lockTables, putRows, removeRows } from "./write";

/** `columns` are those that the table had at the publish, and still has. */
type Undo = { load: Load; columns: string[] };

/** Rows are compared as text, which every type has, and which tells 1.0 from 1.00. */
const textOf = ({ columns }: Undo, alias: string): string => `ROW(${listOf(columns, alias)})::text`;

async function planUndo(session: Session, load: Load): Promise<Undo> {
  if (!liveTableOf(load))
    throw new Refusal("lasting", `\`${typed(load.target, load.name)}\` is no longer a real table.`);
  const names = [imageName(load.name, "before"), imageName(load.name, "after")];
  const [image, ...rest] = await relationsIn(session, imagesSchema(load.version), names);
  if (!image || rest.length === 0)
    throw new Refusal("lasting", `The earlier rows of \`${load.name}\` are gone from the store.`);
  const columns = load.liveColumns
    .map(({ name }) => name)
    .filter((name) => image.columns.some((own) => own.name === name));
  return { load, columns };
}

/** The condition that the row `live` stands where the publish wrote. Appended rows have no place but their values. */
function wasWritten(undo: Undo): string {
  const { load } = undo;
  const after = imageSql(load, "after");
  if (load.load !== "append") return isReplacedBy(load, after);
  const byKey = load.key
    ? `(num_nulls(${listOf(load.key, "live")}) > 0 OR ${sameIn(load.key, "new", "live")}) AND `
    : "";
  return `EXISTS (SELECT FROM ${after} AS new WHERE ${byKey}${textOf(undo, "new")} = ${textOf(undo, "live")})`;
}

async function refuseIfChanged(session: Session, undo: Undo): Promise<void> {
  const { load } = undo;
  const [found] = await select<{ lost: number; foreign: number }>(
    session,
    `SELECT coalesce(sum(-surplus) FILTER (WHERE surplus < 0), 0)::float8 AS lost,
            coalesce(sum(surplus) FILTER (WHERE surplus > 0), 0)::float8 AS "foreign"
     FROM (SELECT sum(side) AS surplus
           FROM (SELECT ${textOf(undo, "live")} AS content, 1 AS side FROM ${liveSql(load)} AS live WHERE ${wasWritten(undo)}
                 UNION ALL SELECT ${textOf(undo, "written")}, -1 FROM ${imageSql(load, "after")} AS written) AS sides
           GROUP BY content) AS compared`,
  );
  // An earlier append may have written the very same row.
  const changed = Math.max(found?.lost ?? 0, load.load === "append" ? 0 : (found?.foreign ?? 0));
  if (changed > 0) {
    throw new Refusal(
      "lasting",
      `Someone else has changed ${plural(changed, "row")} of \`${load.name}\` where this publish wrote, and a rollback would undo that too.`,
    );
  }
}

/** The condition that the row `live` must go: an upsert's other rows are updated, and an append's equals stay. */
function mustGo(undo: Undo): string {
  const { load } = undo;
  if (load.load === "upsert")
    return `${wasWritten(undo)} AND NOT ${isReplacedBy(load, imageSql(load, "before"))}`;
  if (load.load !== "append") return wasWritten(undo);
  return `(live.tableoid, live.ctid) IN (
    SELECT part, place FROM (
      SELECT live.tableoid AS part, live.ctid AS place, ${textOf(undo, "live")} AS content,
             row_number() OVER (PARTITION BY ${textOf(undo, "live")}) AS copy
      FROM ${liveSql(load)} AS live WHERE ${wasWritten(undo)}) AS equal
    JOIN (SELECT ${textOf(undo, "written")} AS content, count(*) AS copies
          FROM ${imageSql(load, "after")} AS written GROUP BY 1) AS appended USING (content)
    WHERE copy <= copies)`;
}

/** A trigger that stamps each row as it is written would keep the earlier rows from coming back exactly. */
async function rewritingTriggers(session: Session, load: Load): Promise<string[]> {
  const live = liveTableOf(load);
  if (!live?.canAlter) return [];
  const ROW_BEFORE = 3;
  const triggers = await select<{ name: string }>(
    session,
    "SELECT tgname AS name FROM pg_trigger WHERE tgrelid = $1 AND tgtype & $2 = $2 AND tgenabled = 'O' AND NOT tgisinternal",
    [live.oid, ROW_BEFORE],
  );
  return triggers.map(({ name }) => name);
}

/** A cascade would delete rows of another table, which this publish never wrote. */
async function refuseIfCascading(session: Session, undo: Undo): Promise<void> {
  const { load } = undo;
  const keys = await select<{ child: string; condition: string }>(
    session,
    `SELECT conrelid::regclass::text AS child, string_agg(format('child.%I = live.%I', c.attname, p.attname), ' AND ') AS condition
     FROM pg_constraint k, unnest(conkey, confkey) AS pair (child, parent), pg_attribute c, pg_attribute p
     WHERE confrelid = $1::regclass AND contype = 'f' AND confdeltype IN ('c', 'n', 'd') AND conparentid = 0
       AND (c.attrelid, c.attnum) = (conrelid, pair.child) AND (p.attrelid, p.attnum) = (confrelid, pair.parent)
     GROUP BY k.oid, conrelid`,
    [liveSql(load)],
  );
  for (const { child, condition } of keys) {
    const reached = await select(
      session,
      `SELECT FROM ${liveSql(load)} AS live JOIN ${child} AS child ON ${condition} WHERE ${mustGo(undo)} LIMIT 1`,
    );
    if (reached.length > 0) {
      throw new Refusal(
        "lasting",
        `Removing this publish's rows of \`${load.name}\` would cascade to rows of \`${child}\`.`,
      );
    }
  }
}

/** Puts back what a change's deltas replaced, in the caller's transaction. */
export async function undoDeltas(
  session: Session,
  change: Change,
  padding: readonly Padding[],
): Promise<void> {
  const undos: Undo[] = [];
  for (const load of await readLoads(session, change)) undos.push(await planUndo(session, load));
  if (undos.length === 0) return;
  const loads = undos.map(({ load }) => load);
  await lockTables(session, loads);

  const triggers: { table: string; name: string }[] = [];
  for (const undo of undos) {
    await refuseIfChanged(session, undo);
    await refuseIfCascading(session, undo);
    for (const name of await rewritingTriggers(session, undo.load))
      triggers.push({ table: liveSql(undo.load), name });
  }
  const turn = (state: "DISABLE" | "ENABLE") =>
    execute(
      session,
      triggers.map(({ table, name }) => `ALTER TABLE ${table} ${state} TRIGGER ${quote(name)}`),
    );

  await turn("DISABLE");
  await changeAtOnce(
    session,
    undos.flatMap((undo, n) => [
      removeRows(undo.load, mustGo(undo), n),
      ...putRows(undo.load, imageSql(undo.load, "before"), undo.columns, n),
    ]),
  );
  await turn("ENABLE");
  for (const load of loads) await clearQuarantine(session, load);
  await recordChanges(session, loads);
  await execute(
    session,
    padding.map((column) => recordPadding(change.target, column)),
  );
}
