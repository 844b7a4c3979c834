import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/platform/db";
import { IN_PROGRESS } from "./states";

/** Holds a request while Tidegate is still working on a publish, so that callers need not poll in a tight loop. */
export async function waitWhileInProgress(id: string, seconds: number, signal: AbortSignal): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  const noneAwaited = { none: { settledAt: null, confirmBy: { not: null } } };
  const where = { id, state: { in: [...IN_PROGRESS] }, operations: noneAwaited };
  for (let pauseMs = 15; Date.now() < deadline && !signal.aborted; pauseMs = Math.min(pauseMs * 1.3, 250)) {
    if ((await db().publish.count({ where })) === 0) return;
    await sleep(pauseMs);
  }
}
