import { isInterruption } from "@/lib/audits/checks/interruption";
import type { Publish } from "@/lib/generated/prisma/client";
import { describeDuration, durationMs } from "@/lib/model/common/duration";
import { messageOf } from "@/lib/model/common/errors";
import { databaseNow, transaction } from "@/lib/platform/db/client";
import { enqueue, type Job } from "@/lib/platform/jobs/jobs";
import { StoreBusy } from "@/lib/stores/busy";
import { isOutage } from "@/lib/stores/outage";
import type { AuditOrder } from "../record/jobs";
import { auditedDefinition } from "../record/records";

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

function causeOf(error: unknown, { storeName }: Publish): string {
  if (error instanceof StoreBusy) return error.progress;
  return isOutage(error)
    ? `Store \`${storeName}\` cannot be reached: ${messageOf(error)}.`
    : "Tidegate lost its database for a moment.";
}

/**
 * Puts an interrupted audit back in the queue, which frees its worker for other stores. False for any
 * other error, and once the pipeline's `checkTimeout`, or a busy store's own limit, has passed since the
 * first interruption.
 */
export async function postponeAudit(
  job: Job<AuditOrder>,
  order: AuditOrder,
  publish: Publish,
  error: unknown,
): Promise<boolean> {
  if (!isInterruption(error)) return false;
  return transaction(async (tx) => {
    const now = (await databaseNow(tx)).getTime();
    const { interruptedAt = now, publishId, auditId } = order;
    const waitedMs = now - interruptedAt;
    const limit =
      error instanceof StoreBusy ? error.limit : (await auditedDefinition(tx, publish)).checkTimeout;
    const leftMs = durationMs(limit) - waitedMs;
    if (leftMs <= 0) return false;

    const delayMs = Math.min(Math.max(waitedMs / 2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS, leftMs);
    await enqueue(tx, job, { publishId, auditId, interruptedAt }, { delayMs });
    await tx.publish.updateMany({
      where: { id: publishId, state: "auditing", auditId },
      data: { progress: `${causeOf(error, publish)} Trying again for up to ${describeDuration(leftMs)}.` },
    });
    return true;
  });
}
