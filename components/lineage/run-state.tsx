import { CircleQuestionMark } from "lucide-react";
import { LookBadge, StatusBadge } from "@/components/ui/status-badge";
import type { RunView } from "@/lib/client/lineage";

/** Put the time of the run's last event beside it, so that a silent run reads "No word since …". */
export function RunStateBadge({ run }: { run: Pick<RunView, "state" | "silent"> }) {
  if (!run.silent) return <StatusBadge status={run.state} />;
  return <LookBadge tone="warning" icon={CircleQuestionMark} label="No word since" />;
}
