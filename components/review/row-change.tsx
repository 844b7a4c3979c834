import { ArrowRight } from "lucide-react";
import { formatNumber, formatPercent, plural } from "@/components/ui/format";
import { describeDelta, type PublishTableView } from "@/lib/client/publishes";

function describeDifference(before: number, after: number): string {
  if (before === after) return "same count";
  const sign = after > before ? "+" : "−";
  const size = Math.abs(after - before);
  return `${sign}${formatNumber(size)}${before > 0 ? `, ${formatPercent(size, before)}` : ""}`;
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
