import { z } from "zod";
import { config } from "@/lib/platform/config";
import { db } from "@/lib/platform/db";
import { type Chore, enqueue, handle, type Job, type JobHandler } from "@/lib/platform/jobs";
import type { Target } from "./kept";
import { surveyStore } from "./survey";
import { retryRemovals, sweepTarget } from "./sweep";

const OfStore = z.object({ storeName: z.string() });

const surveyJob: Job<{ storeName: string }> = { name: "survey", lane: "slow", payload: OfStore };
const sweepJob: Job<Target> = {
  name: "sweep",
  lane: "quick",
  payload: OfStore.extend({ target: z.string() }),
};

/** The work is left to jobs, so that replicas share it and a silent store holds up no chore. */
async function scheduleRounds(retryAfterMs?: number): Promise<void> {
  const targets = await db().$queryRaw<Target[]>`
    SELECT DISTINCT store AS "storeName", target FROM publishes WHERE released_at IS NULL`;
  for (const target of targets) await enqueue(db(), sweepJob, target, { queue: "sweeps" });
  for (const { name } of await db().store.findMany({ select: { name: true } }))
    await enqueue(db(), surveyJob, { storeName: name }, { queue: "surveys" });
  await retryRemovals(retryAfterMs);
}

/** For someone who has just put something right, and would not wait for the next round. */
export const checkNow = (): Promise<void> => scheduleRounds(0);

export const hygieneJobs: JobHandler[] = [handle(surveyJob, surveyStore), handle(sweepJob, sweepTarget)];

export const hygieneChores: Chore[] = [
  {
    name: "watch the stores",
    get everyMs() {
      return config.watchSeconds * 1000;
    },
    run: () => scheduleRounds(),
  },
];
