import type { NewResult } from "@/lib/model/audits/results";
import { plural } from "@/lib/model/common/text";
import type { TableDefinition } from "@/lib/model/pipelines/definition";
import type { TableInspection } from "@/lib/stores/store";
import { freeName } from "./plan";
import type { Query } from "./probes/measure";
import { amount, percent } from "./probes/probe";

// The built-in check of volume. It is no check of the pipeline's own, so it counts nowhere, and has a
// result only where a load loses rows, or could by the time that it is published.

/** The type of its results. One with the status `warn` holds the publish for a person. */
export const VOLUME = "volume";

/** A smaller table can halve in the ordinary course of things. */
const FEWEST_ROWS_TO_HOLD = 100;

export type RowChange = { before: number; after: number };

/** What a load writes, and the live rows that those replace. `before` is null where nobody counted them. */
type Load = { rowsBefore: number | null; rowsAfter: number | null; withheld: readonly unknown[] };

export const volumeName = (table: TableDefinition): string =>
  freeName(VOLUME, new Set(table.checks.map(({ name }) => name)));

const limitsItsOwnDrop = ({ checks }: TableDefinition): boolean =>
  checks.some(
    (check) =>
      check.type === "row_count_change" &&
      check.severity === "block" &&
      check.stage === "before_publish" &&
      check.maxDrop !== undefined &&
      !check.where,
  );

/** A load that writes half as many rows as it replaces cannot halve its table, which spares counting that. */
export function mayLoseHalf(table: TableDefinition, { rowsBefore, rowsAfter, withheld }: Load): boolean {
  if (table.load === "upsert" || table.load === "append") return false;
  if (limitsItsOwnDrop(table)) return false;
  if (withheld.length > 0) return true;
  if (rowsBefore === null || rowsAfter === null) return false;
  return !(rowsAfter * 2 >= rowsBefore);
}

/** A delta's whole table, now and as it would be. One statement, so that both counts are of one moment. */
export async function countWholeTable(query: Query, { live, delta }: TableInspection): Promise<RowChange> {
  if (!live || !delta) return { before: 0, after: 0 };
  const count = (rows: string): string => `(SELECT count(*) FROM ${rows} AS counted)`;
  const { rows } = await query(`SELECT ${count(live.sql)}, ${count(delta.after())}`);
  return { before: Number(rows[0]?.[0]), after: Number(rows[0]?.[1]) };
}

export function judgeVolume(table: TableDefinition, { before, after }: RowChange): NewResult {
  const result = { name: volumeName(table), table: table.name, type: VOLUME, blocking: true, counted: false };
  if (Number.isNaN(before + after)) {
    return { ...result, status: "error", message: `The rows of \`${table.name}\` could not be counted.` };
  }
  const change = `\`${table.name}\` would go from ${plural(before, "row")} to ${after ? amount(after) : "none"}`;
  const ownLimit = "give the table a `row_count_change` check with its own `maxDrop`";
  if (before > 0 && after === 0) {
    const message = `${change}. If it should be emptied, waive this check, or ${ownLimit}.`;
    return { ...result, status: "fail", value: after, message };
  }
  if (before >= FEWEST_ROWS_TO_HOLD && after * 2 < before) {
    const message = `${change}, down ${percent(1 - after / before)}. Losing over half of a table needs a person. If that is usual, ${ownLimit}.`;
    return { ...result, status: "warn", value: after, message };
  }
  return { ...result, status: "pass", value: after, message: `${change}.` };
}
