import { plural } from "../common/text";
import type { PublishTableView } from "./publish";

/** A delta's figures are of the rows that it touches, not of its table. */
export function describeDelta({ load, rowsBefore, quarantinedRows }: PublishTableView, rows: number): string {
  const replaced = rowsBefore ?? 0;
  const written = plural(rows - quarantinedRows, "row");
  const effects: Record<string, string> = {
    upsert: `Upserts ${written}, ${replaced.toLocaleString("en-US")} of them already there`,
    partition: `Replaces ${plural(replaced, "row")} in its partitions with ${written}`,
    replace: `Replaces all ${plural(replaced, "row")} with ${written}`,
  };
  const effect = (rowsBefore !== null && effects[load]) || `Adds ${written}`;
  return quarantinedRows > 0
    ? `${effect}, and quarantines ${quarantinedRows.toLocaleString("en-US")}`
    : effect;
}
