import type { Actor } from "@/lib/access/actor";
import type { Publish } from "@/lib/generated/prisma/client";
import type { Approvers } from "@/lib/pipelines/approvers";
import type { Tx } from "@/lib/platform/db";
import { AppError } from "@/lib/platform/errors";
import { listNames } from "@/lib/platform/text";
import type { ApprovalTally } from "./views";
import { findDrift } from "./watermarks/order";

// A pipeline's rule on who approves. People are judged as they are now, so an approval stops
// counting when its giver is deactivated, demoted or taken out of the group.

/** Whoever opened the branch wrote to it, so asking another to submit it does not get round the rule. */
async function submitterIds(tx: Tx, { id, submittedById }: Publish): Promise<string[]> {
  const opening = await tx.action.findFirst({
    where: { subjectType: "publish", subjectId: id, action: "publish.open" },
  });
  return [opening?.actorId ?? [], submittedById ?? []].flat();
}

async function eligiblePeople(tx: Tx, publish: Publish, { users, groups, excludeSubmitter }: Approvers) {
  const namesSome = users.length + groups.length > 0;
  return tx.user.findMany({
    where: {
      deactivatedAt: null,
      role: { in: ["approver", "admin"] },
      id: { notIn: excludeSubmitter ? await submitterIds(tx, publish) : [] },
      ...(namesSome && { OR: [{ email: { in: users } }, { groups: { hasSome: groups } }] }),
    },
    select: { id: true, name: true },
    orderBy: { name: "asc" },
  });
}

function approvalsOf(tx: Tx, { id, evidence }: Publish, since?: Date) {
  return tx.approval.findMany({
    where: { publishId: id, evidence: evidence ?? "", at: { gt: since } },
    orderBy: { at: "asc" },
  });
}

type Approval = { approverId: string; approverName: string; at: Date };

const toApprover = ({ approverId, approverName, at }: Approval) => ({
  id: approverId,
  name: approverName,
  at: at.toISOString(),
});

/** Whose approvals of the publish's evidence count, and who could give the rest. */
export async function tallyApprovals(tx: Tx, publish: Publish, rule: Approvers): Promise<ApprovalTally> {
  const eligible = await eligiblePeople(tx, publish, rule);
  // Watermarks that moved meanwhile are no part of the evidence, but everyone must have seen them.
  const given = await approvalsOf(tx, publish, (await findDrift(tx, publish))?.since);
  const counted = given.filter(({ approverId }) => eligible.some(({ id }) => id === approverId));
  return {
    ...rule,
    approvedBy: counted.map(toApprover),
    remaining: Math.max(0, rule.count - counted.length),
    candidates: eligible.filter(({ id }) => !counted.some(({ approverId }) => approverId === id)),
  };
}

/** Once a publish is decided, its approvals are history, whatever has become of their givers. */
export async function showApprovers(
  tx: Tx,
  publish: Publish,
  rule?: Approvers,
): Promise<ApprovalTally | null> {
  if (!rule || publish.dryRun) return null;
  if (publish.state === "pending") return tallyApprovals(tx, publish, rule);
  const approvedBy = (await approvalsOf(tx, publish)).map(toApprover);
  return { ...rule, approvedBy, remaining: Math.max(0, rule.count - approvedBy.length), candidates: [] };
}

const notAnApprover = (message: string): AppError => new AppError(403, "not_an_approver", message);

export async function refuseIfIneligible(
  tx: Tx,
  actor: Actor,
  publish: Publish,
  rule: Approvers,
): Promise<void> {
  if ((await eligiblePeople(tx, publish, rule)).some(({ id }) => id === actor.id)) return;
  const pipeline = `\`${publish.pipelineName}\``;
  if (actor.kind !== "user") {
    throw notAnApprover(
      `${pipeline} is approved by people, and this token is no one's. Sign in, or use a personal token.`,
    );
  }
  if (rule.excludeSubmitter && (await submitterIds(tx, publish)).includes(actor.id)) {
    throw notAnApprover(
      `You opened or submitted this publish, so ${pipeline} needs someone else to approve it.`,
    );
  }
  const named = [
    rule.users.length > 0 && listNames(rule.users),
    rule.groups.length > 0 && `members of ${listNames(rule.groups)}`,
  ];
  throw notAnApprover(`Only ${named.filter(Boolean).join(", and ") || "approvers"} may approve ${pipeline}.`);
}
