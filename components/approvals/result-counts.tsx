import { StatusIcon, statusLook } from "@/components/ui/status-badge";
import type { Counts, Status } from "@/lib/client/publishes";

export const WORST_FIRST: readonly Status[] = ["fail", "error", "missing", "skipped", "warn", "pass"];

/** "1 failed, 6 passed", each with its icon. */
export function ResultCounts({ counts }: { counts: Counts }) {
  return (
    <span className="inline-flex flex-wrap items-center gap-x-3 text-muted text-xs">
      {WORST_FIRST.filter((status) => counts[status] > 0).map((status) => (
        <span key={status} className="inline-flex items-center gap-1 whitespace-nowrap tabular-nums">
          <StatusIcon status={status} className="size-3.5" />
          {counts[status]} {statusLook(status).label.toLowerCase()}
          {counts[status] > 1 && (status === "warn" || status === "error") && "s"}
        </span>
      ))}
    </span>
  );
}
