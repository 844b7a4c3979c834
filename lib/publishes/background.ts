import { type Chore, handle, type JobHandler } from "@/lib/platform/jobs";
import { runAfterPublish } from "./after-publish";
import { runAudit } from "./audit";
import { expireWaivers } from "./decide";
import { afterPublishJob, auditJob, operateJob, overlapJob, releaseJob } from "./jobs";
import { operate } from "./operate";
import { markOverlapped } from "./overlap";
import { planJob, runPlan } from "./plans/run";
import { removeReleased } from "./release";

export const publishJobs: JobHandler[] = [
  handle(auditJob, runAudit),
  handle(afterPublishJob, runAfterPublish),
  handle(operateJob, operate),
  handle(overlapJob, markOverlapped),
  handle(planJob, runPlan),
  handle(releaseJob, removeReleased),
];

export const publishChores: Chore[] = [{ name: "expire waivers", everyMs: 15_000, run: expireWaivers }];
