import clsx from "clsx";
import { ShieldAlert, ShieldCheck, ShieldX } from "lucide-react";
import { RelativeTime } from "@/components/ui/relative-time";
import { LookBadge, StatusBadge, statusLook } from "@/components/ui/status-badge";
import { TONE_TEXT } from "@/components/ui/tone";
import { INCOMPLETE, type Status, type Statuses, worstOf } from "./node-state";
import { RunStateBadge } from "./run-state";
import type { Shape } from "./scene";

const SHIELDS = { pass: ShieldCheck, warn: ShieldAlert, fail: ShieldX };

function AuditMark({ audit }: { audit: keyof typeof SHIELDS }) {
  const { label, tone } = statusLook(audit);
  const Shield = SHIELDS[audit];
  return (
    <span title={`Audit: ${label}`}>
      <Shield role="img" aria-label={`Audit: ${label}`} className={clsx("size-3.5", TONE_TEXT[tone])} />
    </span>
  );
}

function NodeLine({ status: { run, gate, observed, incomplete, lag } }: { status: Status }) {
  // An earlier publish that went well must not hide that the job has failed since.
  const runIsNews =
    run &&
    (run.silent || run.state === "failed") &&
    gate?.publish?.state === "published" &&
    run.at > gate.publish.at;
  if (gate?.publish && !runIsNews) {
    const failsSince = observed?.audit === "fail" && observed.at > gate.publish.at;
    const audit = failsSince ? "fail" : gate.audit;
    return (
      <>
        <StatusBadge status={gate.publish.state} />
        {audit && <AuditMark audit={audit} />}
        {lag &&
          (lag.late ? (
            <span className="font-medium text-danger">Late</span>
          ) : (
            <RelativeTime age time={lag.asOf} />
          ))}
      </>
    );
  }
  const mark = observed && <AuditMark audit={observed.audit} />;
  if (!run) {
    return (
      <>
        <span>No run reported</span>
        {mark}
      </>
    );
  }
  return (
    <>
      <RunStateBadge run={run} />
      {mark}
      {incomplete && !run.silent ? (
        <span
          title="It reports runs, but no datasets"
          className={clsx("font-medium", TONE_TEXT[INCOMPLETE.tone])}
        >
          No datasets
        </span>
      ) : (
        <RelativeTime time={run.at} />
      )}
    </>
  );
}

/** One line on how a node or a group is doing. */
export function StatusLine({ shape, statuses }: { shape: Shape; statuses: Statuses }) {
  if (shape.kind === "hub") return <span className="text-accent">Open the list</span>;
  const status = statuses.get(shape.id);
  if (status) return <NodeLine status={status} />;
  const worst = worstOf(shape, statuses);
  return worst ? <LookBadge {...worst} label={`${worst.count} ${worst.label.toLowerCase()}`} /> : null;
}
