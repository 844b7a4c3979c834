import { db } from "@/lib/platform/db";
import { type Chore, handle, type JobHandler } from "@/lib/platform/jobs";
import { runAfterPublish } from "./after-publish";
import { runAudit } from "./audit";
import { expireWaivers } from "./decide";
import { afterPublishJob, auditJob, operateJob, overlapJob, releaseJob } from "./jobs";
import { operate } from "./operate";
import { markOverlapped } from "./overlap";
import { planJob, runPlan } from "./plans/run";
import { removeReleased } from "./release";

async function storeOf({ publishId }: { publishId: string }): Promise<string | undefined> {
  return (await db().publish.findUnique({ where: { id: publishId }, select: { storeName: true } }))
    ?.storeName;
}

export const publishJobs: JobHandler[] = [
  handle(auditJob, runAudit, storeOf),
  handle(afterPublishJob, runAfterPublish, storeOf),
  handle(operateJob, operate, storeOf),
  handle(overlapJob, markOverlapped, storeOf),
  handle(planJob, runPlan),
  handle(releaseJob, removeReleased),
];

export const publishChores: Chore[] = [{ name: "expire waivers", everyMs: 15_000, run: expireWaivers }];
