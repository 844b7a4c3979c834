import { type Chore, handle, type JobHandler } from "@/lib/platform/jobs";
import { runAudit } from "./audit";
import { expireWaivers } from "./decide";
import { auditJob, operateJob, releaseJob } from "./jobs";
import { operate } from "./operate";
import { releasePublish } from "./write";

export const publishJobs: JobHandler[] = [
  handle(auditJob, runAudit),
  handle(operateJob, operate),
  handle(releaseJob, releasePublish),
];

export const publishChores: Chore[] = [{ name: "expire waivers", everyMs: 15_000, run: expireWaivers }];
