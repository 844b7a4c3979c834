import clsx from "clsx";
import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleOff,
  CircleQuestionMark,
  CircleSlash,
  CircleX,
  Clock,
  FlaskConical,
  FlaskConicalOff,
  History,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  OctagonAlert,
  PenLine,
  ShieldX,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { State, Status } from "@/lib/client/publishes";
import { Badge } from "./badge";
import { TONE_TEXT, type Tone } from "./tone";

export type AnyStatus = State | Status | "learning" | "running" | "completed" | "aborted";
export type StatusLook = { label: string; tone: Tone; icon: LucideIcon };

const LOOKS: Record<AnyStatus, StatusLook> = {
  writing: { label: "Writing", tone: "neutral", icon: PenLine },
  auditing: { label: "Auditing", tone: "accent", icon: LoaderCircle },
  blocked: { label: "Blocked", tone: "danger", icon: ShieldX },
  pending: { label: "Pending", tone: "accent", icon: Clock },
  publishing: { label: "Publishing", tone: "accent", icon: LoaderCircle },
  published: { label: "Published", tone: "success", icon: CircleCheck },
  rolling_back: { label: "Rolling back", tone: "violet", icon: LoaderCircle },
  rolled_back: { label: "Rolled back", tone: "violet", icon: Undo2 },
  rejected: { label: "Rejected", tone: "neutral", icon: Ban },
  stale: { label: "Stale", tone: "warning", icon: History },
  abandoned: { label: "Abandoned", tone: "neutral", icon: CircleOff },
  unknown: { label: "Unknown", tone: "orange", icon: CircleQuestionMark },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  would_pass: { label: "Would pass", tone: "success", icon: FlaskConical },
  would_block: { label: "Would block", tone: "danger", icon: FlaskConicalOff },

  pass: { label: "Passed", tone: "success", icon: CircleCheck },
  warn: { label: "Warning", tone: "warning", icon: TriangleAlert },
  fail: { label: "Failed", tone: "danger", icon: CircleX },
  error: { label: "Error", tone: "orange", icon: OctagonAlert },
  skipped: { label: "Skipped", tone: "neutral", icon: CircleSlash },
  missing: { label: "Missing", tone: "violet", icon: CircleDashed },
  learning: { label: "Learning", tone: "neutral", icon: Hourglass },

  running: { label: "Running", tone: "accent", icon: LoaderCircle },
  completed: { label: "Completed", tone: "success", icon: CircleCheck },
  aborted: { label: "Aborted", tone: "neutral", icon: CircleOff },
};

/** The colour, icon and word of a publish's state, a result's status or a run's state. */
export function statusLook(status: string): StatusLook {
  return Object.hasOwn(LOOKS, status)
    ? LOOKS[status as AnyStatus]
    : { label: status, tone: "neutral", icon: CircleDashed };
}

/** Decorative: put the word beside it. */
export function StatusIcon({ status, className = "size-4" }: { status: string; className?: string }) {
  const { icon: Icon, tone } = statusLook(status);
  const motion = Icon === LoaderCircle && "motion-safe:animate-spin";
  return <Icon aria-hidden className={clsx("shrink-0", TONE_TEXT[tone], motion, className)} />;
}

export function LookBadge({ label, tone, icon }: StatusLook) {
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

export function StatusBadge({ status }: { status: string }) {
  const { label, tone } = statusLook(status);
  return (
    <Badge tone={tone}>
      <StatusIcon status={status} className="-ml-0.5 size-3" />
      {label}
    </Badge>
  );
}
