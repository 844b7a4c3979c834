import type { Change, Delta, TableInspection } from "../../store";
import type { Column } from "../../views";
import type { Session } from "../connection";
import { quote } from "../names";
import { isReplacedBy, type Load, listOf, liveSql, liveTableOf, newRows, readLoads, rowId } from "./load";
import { keyObstacles, tableObstacles } from "./obstacles";

/**
 * The live columns that a delta answers for. One that it may leave out is not among them, and one
 * that takes its values as they are counts as of the same type.
 */
function comparableColumns({ liveColumns, sealed }: Load, fits: boolean): Column[] {
  return liveColumns.flatMap(({ name, type, hasDefault, isPadding }) => {
    const own = sealed?.columns.find((column) => column.name === name);
    if (!own) return hasDefault || isPadding ? [] : [{ name, type }];
    return isPadding ? [] : [{ name, type: fits ? own.type : type }];
  });
}

function deltaOf(load: Load, isPublished: boolean): Delta {
  const rows = newRows(load);
  const kept = (load.sealed?.columns ?? []).map(({ name, type }) =>
    load.liveColumns.some((live) => live.name === name)
      ? `live.${quote(name)}`
      : `NULL::${type} AS ${quote(name)}`,
  );
  return {
    rowId,
    after(near) {
      if (!liveTableOf(load)) return rows;
      const isNear = near?.columns.every((name) => load.liveColumns.some((live) => live.name === name))
        ? `(${listOf(near.columns, "live")}) IN (${near.values})`
        : "true";
      const live = `SELECT ${kept.join(", ")} FROM ${liveSql(load)} AS live WHERE ${isNear}`;
      if (isPublished) return `(${live})`;
      return `(${live} AND NOT ${isReplacedBy(load, rows)} UNION ALL SELECT * FROM ${rows} AS new)`;
    },
  };
}

export async function inspectDeltas(
  session: Session,
  change: Change,
  pipeline: string,
): Promise<TableInspection[]> {
  const inspections: TableInspection[] = [];
  for (const load of await readLoads(session, change)) {
    const misfits = await tableObstacles(session, load, pipeline);
    const fits = misfits.length === 0;
    inspections.push({
      name: load.name,
      live: liveTableOf(load) ? { columns: comparableColumns(load, fits), sql: liveSql(load) } : null,
      obstacles: fits ? await keyObstacles(session, load) : misfits,
      // With no live table to join, the checks still get their true results on the new rows.
      delta: deltaOf(
        fits ? load : { ...load, slot: { kind: "free" }, liveColumns: [] },
        change.isPublished === true,
      ),
    });
  }
  return inspections;
}
