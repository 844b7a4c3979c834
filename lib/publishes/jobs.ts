import { z } from "zod";
import type { Publish } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db";
import { enqueue, type Job } from "@/lib/platform/jobs";

const OfPublish = z.object({ publishId: z.string() });

export const auditJob: Job<{ publishId: string; auditId: string }> = {
  name: "audit",
  lane: "slow",
  payload: OfPublish.extend({ auditId: z.string() }),
};
export const operateJob: Job<{ publishId: string }> = { name: "operate", lane: "quick", payload: OfPublish };
export const releaseJob: Job<{ publishId: string }> = { name: "release", lane: "slow", payload: OfPublish };

/** A target's operations wait in one queue, so they run in the order in which they were decided. */
export function scheduleOperation(tx: Tx, { id, storeName, target }: Publish, delayMs = 0): Promise<void> {
  return enqueue(tx, operateJob, { publishId: id }, { delayMs, queue: JSON.stringify([storeName, target]) });
}
