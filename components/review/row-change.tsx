import { ArrowRight } from "lucide-react";
import { formatNumber, formatPercent, plural } from "@/components/ui/format";
import type { PublishTableView } from "@/lib/client/publishes";

function describeDifference(before: number, after: number): string {
  if (before === after) return "same count";
  const sign = after > before ? "+" : "−";
  const size = Math.abs(after - before);
  return `${sign}${formatNumber(size)}${before > 0 ? `, ${formatPercent(size, before)}` : ""}`;
}

/** A delta's figures are of the rows that it touches, not of its table. */
function describeDelta({ load, rowsBefore, quarantinedRows }: PublishTableView, rows: number): string {
  const replaced = rowsBefore ?? 0;
  const written = plural(rows - quarantinedRows, "row");
  const effects: Record<string, string> = {
    upsert: `Upserts ${written}, ${formatNumber(replaced)} of them already there`,
    partition: `Replaces ${plural(replaced, "row")} in its partitions with ${written}`,
    replace: `Replaces all ${plural(replaced, "row")} with ${written}`,
  };
  const effect = (rowsBefore !== null && effects[load]) || `Adds ${written}`;
  return quarantinedRows > 0 ? `${effect}, and quarantines ${formatNumber(quarantinedRows)}` : effect;
}

/** "1,000 → 1,040 rows (+40, 4%)". */
export function RowChange({ table }: { table: PublishTableView }) {
  const { rowsBefore: before, rowsAfter: after } = table;
  if (after === null) return <span className="text-muted">Rows not counted</span>;
  if (table.load !== "swap")
    return <span className="font-medium tabular-nums">{describeDelta(table, after)}</span>;
  return (
    <span className="inline-flex flex-wrap items-center gap-x-1.5 tabular-nums">
      {before !== null && (
        <>
          <span className="text-muted">{formatNumber(before)}</span>
          <ArrowRight role="img" aria-label="to" className="size-3 text-muted" />
        </>
      )}
      <span className="font-medium">{plural(after, "row")}</span>
      {before !== null && <span className="text-muted">({describeDifference(before, after)})</span>}
    </span>
  );
}
