import { recheck } from "@/lib/audits/audit-version";
import { saveResults } from "@/lib/audits/save-results";
import type { Operation, Publish } from "@/lib/generated/prisma/client";
import { SYSTEM } from "@/lib/model/access/actor";
import type { NewResult } from "@/lib/model/audits/results";
import { messageOf } from "@/lib/model/common/errors";
import { listNames, namesOf } from "@/lib/model/common/text";
import { db, type Tx } from "@/lib/platform/db/client";
import { StoreBusy } from "@/lib/stores/busy";
import type { Outcome, Watch } from "@/lib/stores/store";
import { loadStore } from "@/lib/stores/stores";
import { logPublish } from "../record/actions";
import { outdatedChecks } from "../record/history";
import { reportProgress, subjectOf, withPublish } from "../record/records";
import { claimOperation, isStillCleared, requestOf, unsettledOperation } from "./claim";
import { leaveToPipeline } from "./confirm";
import { closeOperation, settle } from "./settle";
import { waitForStore } from "./wait";

/** Records checks that ran again, and says whether the publish may go on. */
async function weighRecheck(
  tx: Tx,
  publish: Publish,
  operation: Operation,
  results: NewResult[],
): Promise<boolean> {
  const note = `${listNames(namesOf(results))} ran again, since a table that was read may have changed.`;
  const failures = results.filter(({ status }) => status !== "pass");
  // They run before each try, and a long wait must not fill the timeline.
  if (failures.length > 0 || !operation.waitingSince) {
    await logPublish(tx, SYSTEM, publish, "recheck", { note });
  }
  // A check that still passes leaves the evidence that was approved as it is.
  if (failures.length === 0) return true;

  const auditId = publish.auditId ?? "";
  await tx.result.deleteMany({
    where: { auditId, OR: failures.map(({ table, name }) => ({ table, name })) },
  });
  await saveResults(tx, auditId, failures);
  if (await isStillCleared(tx, publish)) return true;
  await closeOperation(tx, operation.id, {
    kind: "refused",
    fault: "lasting",
    reason: "A check no longer passes.",
  });
  return false;
}

/** Marks an operation as sent, unless another worker has, or its checks no longer pass. */
function markSent(operation: Operation, rechecked: NewResult[]): Promise<boolean> {
  return withPublish(operation.publishId, async (tx, publish) => {
    const holder = await unsettledOperation(tx, publish);
    if (holder?.id !== operation.id || holder.sent) return false;
    if (rechecked.length > 0 && !(await weighRecheck(tx, publish, operation, rechecked))) return false;
    await tx.operation.update({ where: { id: operation.id }, data: { sent: true } });
    return true;
  });
}

async function send(publish: Publish, operation: Operation, watch: Watch): Promise<Outcome | undefined> {
  let rechecked: NewResult[] = [];
  try {
    const outdated = operation.kind === "publish" ? await outdatedChecks(db(), publish) : [];
    if (outdated.length > 0)
      rechecked = await recheck(await subjectOf(publish), outdated, watch, requestOf(operation).tables);
  } catch (error) {
    if (error instanceof StoreBusy) return void (await waitForStore(operation, error, { sent: false }));
    // Refusing is safe only while no other worker can have sent it, so claim it first.
    const reason = `Its checks could not run again: ${messageOf(error)}.`;
    return (await markSent(operation, [])) ? { kind: "refused", fault: "transient", reason } : undefined;
  }
  if (!(await markSent(operation, rechecked))) return undefined;
  const store = await loadStore(publish.storeName).catch((error: unknown) => messageOf(error));
  if (typeof store === "string") return { kind: "refused", fault: "transient", reason: store };
  try {
    const outcome = await store.apply(requestOf(operation), watch);
    return outcome.kind === "unknown" ? await store.resolve(requestOf(operation)) : outcome;
  } catch (error) {
    if (error instanceof StoreBusy) return void (await waitForStore(operation, error, { sent: true }));
    throw error;
  }
}

async function askStore(operation: Operation): Promise<Outcome> {
  try {
    return await (await loadStore(operation.storeName)).resolve(requestOf(operation));
  } catch (error) {
    return { kind: "unknown", cause: messageOf(error) };
  }
}

/**
 * The job that changes a target: record, apply outside any transaction of ours, settle. An operation
 * is sent again only if its store said that it was busy. Whoever finds it sent and unsettled, after a
 * crash or a timeout, asks for its receipt.
 */
export async function operate({ publishId }: { publishId: string }, signal: AbortSignal): Promise<void> {
  if (!(await db().publish.count({ where: { id: publishId } }))) return;
  const { publish, operation } = await withPublish(publishId, async (tx, current) => {
    const claimed = await claimOperation(tx, current);
    const isOurs = claimed && !(await leaveToPipeline(tx, current, claimed));
    return { publish: current, operation: isOurs ? claimed : undefined };
  });
  if (!operation) return;

  const watch: Watch = {
    signal,
    progress: (message) => reportProgress(publish, message).catch(() => undefined),
  };
  const outcome = operation.sent ? await askStore(operation) : await send(publish, operation, watch);
  if (outcome) await withPublish(publishId, (tx, current) => settle(tx, current, operation, outcome));
}
