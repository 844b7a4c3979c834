import { CircleQuestionMark, Hourglass, ShieldAlert, ShieldX, Unplug } from "lucide-react";
import { secondsSince } from "@/components/ui/format";
import { type StatusLook, statusLook } from "@/components/ui/status-badge";
import type { Tone } from "@/components/ui/tone";
import type { NodeStatus } from "@/lib/client/lineage";
import type { Shape } from "./scene";

export type Statuses = ReadonlyMap<string, NodeStatus>;

const SILENT: StatusLook = { label: "No word", tone: "warning", icon: CircleQuestionMark };
const LATE: StatusLook = { label: "Late", tone: "danger", icon: Hourglass };
const CHECKS: Record<string, StatusLook> = {
  warn: { label: "Warned", tone: "warning", icon: ShieldAlert },
  fail: { label: "Failing checks", tone: "danger", icon: ShieldX },
};
export const INCOMPLETE: StatusLook = { label: "Incomplete", tone: "orange", icon: Unplug };

const WORST_FIRST: Tone[] = ["danger", "orange", "warning", "violet", "accent", "success", "neutral"];

export function isLate(
  { publishedAt, freshnessSeconds }: NonNullable<NodeStatus["gate"]>,
  now: number,
): boolean {
  return (
    publishedAt !== null && freshnessSeconds !== null && secondsSince(publishedAt, now) > freshnessSeconds
  );
}

function* looksOf(status: NodeStatus | undefined, now: number): Generator<StatusLook> {
  if (!status) return;
  const { run, gate, observed, incomplete } = status;
  if (gate?.publish) yield statusLook(gate.publish.state);
  if (gate && isLate(gate, now)) yield LATE;
  const checks = observed && CHECKS[observed.audit];
  if (checks) yield checks;
  if (run) yield run.silent ? SILENT : statusLook(run.state);
  if (incomplete) yield INCOMPLETE;
}

/** The worst that can be said of a node or of a group's members, and of how many it is true. */
export function worstOf(
  shape: Shape,
  statuses: Statuses,
  now: number,
): (StatusLook & { count: number }) | undefined {
  if (shape.kind === "hub") return undefined;
  const nodes = shape.kind === "node" ? [shape.node] : shape.members;
  const looks = nodes.flatMap(({ id }) => [...new Set(looksOf(statuses.get(id), now))]);
  const gaps = shape.kind === "group" ? statuses.get(shape.dag?.id ?? "")?.incompleteTasks : 0;
  const [worst] = [...looks, ...(gaps ? [INCOMPLETE] : [])].sort(
    (a, b) => WORST_FIRST.indexOf(a.tone) - WORST_FIRST.indexOf(b.tone),
  );
  return (
    worst && {
      ...worst,
      count: (worst === INCOMPLETE && gaps) || looks.filter((look) => look === worst).length,
    }
  );
}
