import type { Publish } from "@/lib/generated/prisma/client";
import { type Actor, SYSTEM } from "@/lib/model/access/actor";
import type { Rule } from "@/lib/model/pipelines/approvers";
import { definitionAt, findPipeline } from "@/lib/pipelines/pipelines";
import { databaseNow, type Tx } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { enqueue } from "@/lib/platform/jobs/jobs";
import { whyStale } from "../record/history";
import { auditJob, scheduleOperation } from "../record/jobs";
import { blockingResults, currentAudits, versionOf } from "../record/records";
import { transition } from "../record/transition";
import { tallyApprovals } from "./approvers";
import { type Hold, holdsOf, joinHolds } from "./holds";
import { policyOfPublish } from "./policy";
import { markMissingChecks } from "./required-checks";
import { evidenceOf, gate, type Verdict } from "./rules";

/** `hold` is all of `holds`, as the publish is to record them. */
export type Evaluation = {
  verdict: Verdict;
  evidence: string;
  holds: Hold[];
  hold: string | null;
  now: Date;
};

async function countApprovals(tx: Tx, publish: Publish, rules: Rule[]) {
  // While it is being audited, an approval from before that audit is not one to act on.
  if (publish.state === "auditing") return { approvals: 0 };
  const tally = await tallyApprovals(tx, publish, rules);
  if (tally) return { approvals: tally.approvedBy.length, required: tally.count };
  const where = { publishId: publish.id, evidence: publish.evidence ?? "" };
  return { approvals: await tx.approval.count({ where }) };
}

/** Asks the gate about a publish as it stands. Approvals of other evidence never count. */
export async function evaluateGate(tx: Tx, publish: Publish): Promise<Evaluation> {
  const definition = await definitionAt(tx, publish.pipelineName, publish.revision);
  const { approval } = definition;
  const policy = await policyOfPublish(tx, publish, definition);
  const holds = await holdsOf(tx, publish, policy);
  const hold = joinHolds(...holds.map(({ text }) => text));
  const results = await tx.result.findMany({
    where: { audit: currentAudits([publish]) },
    omit: { sample: true, anomaly: true, reads: true, message: true },
    orderBy: { id: "asc" },
  });
  const waivers = await tx.waiver.findMany({ where: { publishId: publish.id } });
  // What a delta replaces, and how it is stored, can change from one audit to the next under the same base.
  const hasTrial =
    (await tx.publishTable.count({ where: { publishId: publish.id, sqlAfter: { not: null } } })) > 0;
  const version = versionOf(publish).id + (hasTrial ? ` ${publish.auditId}` : "");
  const evidence = evidenceOf({ ...publish, version }, results, waivers);
  const approvals = await countApprovals(tx, { ...publish, evidence }, policy.rules);
  const now = await databaseNow(tx);
  const verdict: Verdict = policy.refusal
    ? { kind: "blocked", reason: policy.refusal }
    : gate({ approval, hold, results, waivers, ...approvals, now });
  return { verdict, evidence, holds, hold, now };
}

/** A store that can only fast-forward refuses a version that was overtaken, which says nothing against its data. */
async function isOnlyUnpublishable(tx: Tx, publish: Publish): Promise<boolean> {
  const failures = await blockingResults(tx, publish);
  return failures.length > 0 && failures.every(({ name }) => name === "can_publish");
}

type Circumstances = {
  stopped?: { actor: Actor; reason: string };
  overlap?: string;
  /** What the gate could not learn. */
  doubt?: string;
};

/** Moves a publish out of `auditing`, once its results are in or a person has `stopped` its audit. */
export async function concludeAudit(
  tx: Tx,
  publish: Publish,
  { stopped, overlap, doubt }: Circumstances = {},
): Promise<Publish> {
  await markMissingChecks(tx, publish);
  const { verdict, evidence, hold, now } = await evaluateGate(tx, {
    ...publish,
    hold: joinHolds(publish.hold, doubt),
  });
  const passed = verdict.kind !== "blocked";
  await tx.audit.updateMany({
    where: { id: publish.auditId ?? "", passed: null },
    data: { passed, waived: passed && verdict.waived, finishedAt: now },
  });
  const blocker = stopped?.actor ?? SYSTEM;
  const blocked = passed ? undefined : (stopped?.reason ?? verdict.reason);
  if (publish.dryRun) {
    // No person will look at a dry run, so one that the gate cannot vouch for does not pass.
    const reason = blocked ?? doubt;
    const outcome = reason ? "block_dry_run" : "pass_dry_run";
    return transition(tx, blocker, publish, outcome, { reason, data: { auditedAt: now } });
  }
  const data = { evidence, hold, auditedAt: now };
  const stale = overlap ?? (await whyStale(tx, publish));
  if (stale && (passed || (await isOnlyUnpublishable(tx, publish))))
    return transition(tx, SYSTEM, publish, "overtake", { reason: stale, data });
  if (!passed) return transition(tx, blocker, publish, "block", { reason: blocked, data });
  if (verdict.kind === "needs_person") return transition(tx, SYSTEM, publish, "await_approval", { data });

  await scheduleOperation(tx, publish);
  return transition(tx, SYSTEM, publish, "auto_approve", { data });
}

/** Starts an audit under today's definition. One that is still running is superseded. */
export async function startAudit(tx: Tx, publish: Publish): Promise<Publish> {
  const { id: publishId, pipelineName } = publish;
  const { revision } = await findPipeline(tx, pipelineName);
  const auditId = newId();
  await tx.audit.create({
    data: { id: auditId, pipelineName, publishId, kind: "verified", startedAt: await databaseNow(tx) },
  });
  await enqueue(tx, auditJob, { publishId, auditId });
  return tx.publish.update({ where: { id: publishId }, data: { auditId, revision, evidence: null } });
}

/** Takes a blocked or pending publish through the gate again, after a waiver or a late result. */
export async function reconsider(tx: Tx, actor: Actor, publish: Publish, note: string): Promise<Publish> {
  const { revision } = await findPipeline(tx, publish.pipelineName);
  const auditing = await transition(tx, actor, publish, "reconsider", { note });
  // Results from an earlier definition may lack a check that has been added since.
  return revision === publish.revision ? concludeAudit(tx, auditing) : startAudit(tx, auditing);
}
