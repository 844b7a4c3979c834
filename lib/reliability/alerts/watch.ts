import { describeDuration, durationMs } from "@/lib/model/common/duration";
import { databaseNow, db, transaction } from "@/lib/platform/db/client";
import type { PeriodicTask } from "@/lib/platform/jobs/jobs";
import { warningsOf } from "@/lib/publishes/gate/warnings";
import { forgetOldDeliveries } from "./deliveries";
import { alertLateness } from "./late";
import { aboutPublish, nameOf, untouched } from "./publishes";
import { type Notice, raiseAlert } from "./raise";

/** Each destination has its own patience, and hears once of each audit that outlasts it. */
export async function alertLongWaits(): Promise<void> {
  const destinations = await db().alertDestination.findMany({
    where: { kinds: { has: "waiting_too_long" } },
  });
  if (destinations.length === 0) return;
  const now = await databaseNow(db());
  const shortest = Math.min(...destinations.map(({ waitingAfter }) => durationMs(waitingAfter)));
  const waiting = await db().publish.findMany({
    where: {
      state: "pending",
      stateAt: { lte: new Date(now.getTime() - shortest) },
      pipeline: { sample: false },
    },
    orderBy: { seq: "asc" },
  });
  for (const publish of waiting) {
    const waitedMs = now.getTime() - publish.stateAt.getTime();
    const warnings = (await warningsOf(db(), publish)).map(({ text }) => text);
    const notice: Notice = {
      kind: "waiting_too_long",
      cause: [publish.id, publish.auditId],
      title: `Still waiting for approval: ${nameOf(publish)}`,
      detail: `It has waited ${describeDuration(waitedMs)} for a person to approve or reject it. ${warnings.join(" ")}`,
      ...(await untouched(db(), publish, now)),
      ...aboutPublish(publish),
    };
    await transaction((tx) =>
      raiseAlert(tx, notice, ({ waitingAfter }) => durationMs(waitingAfter) <= waitedMs),
    );
  }
}

/** What no transaction causes, only the passing of time. */
export const alertTasks: PeriodicTask[] = [
  { name: "alert on long waits", everyMs: 30_000, run: alertLongWaits },
  { name: "alert on late data", everyMs: 30_000, run: alertLateness },
  { name: "forget old deliveries", everyMs: 3_600_000, run: forgetOldDeliveries },
];
