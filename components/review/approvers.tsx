import { CircleCheck, CircleDashed } from "lucide-react";
import { describeRules } from "@/components/pipelines/describe-approvers";
import { Card } from "@/components/ui/card";
import { plural } from "@/components/ui/format";
import { Prose } from "@/components/ui/prose";
import { RelativeTime } from "@/components/ui/relative-time";
import type { PublishView } from "@/lib/client/publishes";

type Tally = NonNullable<PublishView["approvers"]>;

const MOST_NAMES = 8;

/** Why this user cannot approve now, where the pipeline has a rule. The server decides; this only explains. */
export function whyNotApprover({ approvers }: PublishView, userId: string | undefined): string | undefined {
  if (!approvers || approvers.candidates.some(({ id }) => id === userId)) return undefined;
  if (!approvers.approvedBy.some(({ id }) => id === userId))
    return "The pipeline's rule does not let you approve this publish.";
  return approvers.remaining > 0 ? "You have approved it." : undefined;
}

function StillNeeded({ remaining, candidates, groups }: Tally) {
  const names = candidates.slice(0, MOST_NAMES).map(({ name }) => name);
  if (candidates.length > MOST_NAMES) names.push(plural(candidates.length - MOST_NAMES, "other"));
  return (
    <li className="flex gap-2">
      <CircleDashed aria-hidden className="mt-0.5 size-4 shrink-0 text-muted" />
      <p>
        Needs {remaining} more
        {names.length > 0 && `, from ${new Intl.ListFormat("en", { type: "disjunction" }).format(names)}`}.{" "}
        {candidates.length < remaining && (
          <span className="text-warning">
            Too few users may approve it.{" "}
            {groups.length > 0
              ? "A group's members are known once they have signed in."
              : "Ask an admin to add one, or to change the rule."}
          </span>
        )}
      </p>
    </li>
  );
}

/** Who has approved, and who is still needed. */
export function Approvers({
  publish: { approvers, state, pipeline },
  note,
}: {
  publish: PublishView;
  note?: string;
}) {
  if (!approvers || (state !== "pending" && approvers.approvedBy.length === 0)) return null;
  return (
    <Card role="group" aria-label="Approvals" className="wrap-anywhere space-y-1.5 px-4 py-3">
      <p>
        <span className="font-semibold">
          {approvers.approvedBy.length} of {plural(approvers.count, "approval")}.
        </span>{" "}
        <span className="text-muted">
          <Prose text={`The rule is ${describeRules(approvers.rules, pipeline)}.`} />
        </span>
      </p>
      <ul className="space-y-1">
        {approvers.approvedBy.map(({ id, name, at }) => (
          <li key={id} className="flex gap-2">
            <CircleCheck aria-hidden className="mt-0.5 size-4 shrink-0 text-success" />
            <p>
              <span className="font-medium">{name}</span> approved <RelativeTime time={at} />
            </p>
          </li>
        ))}
        {state === "pending" && approvers.remaining > 0 && <StillNeeded {...approvers} />}
      </ul>
      {state === "pending" && note && <p className="text-muted">{note}</p>}
    </Card>
  );
}
