import { SYSTEM } from "@/lib/model/access/actor";
import { databaseNow, db, type Tx, transaction } from "@/lib/platform/db/client";
import { findPublish, lockTarget } from "@/lib/publishes/record/records";
import type { Target } from "@/lib/publishes/record/schemas";
import { transition } from "@/lib/publishes/record/transition";
import { release, scheduleRemoval } from "@/lib/publishes/write/release";
import { dueForRelease, passedLimit } from "./due";
import { keptIn } from "./kept";

/** The target is held meanwhile, so a backlog goes in turns that publishes can get between. */
const BATCH = 50;
const RETRY_REMOVAL_MS = 10 * 60_000;

/** Decides under the target's lock, so that no rollback or new audit can start on what it releases. */
async function sweepBatch(tx: Tx, target: Target): Promise<number> {
  const further = await tx.$queryRaw<{ schema: string }[]>`
    SELECT DISTINCT unnest(schemas) AS schema FROM publishes
    WHERE store = ${target.storeName} AND target = ${target.target} AND released_at IS NULL`;
  const place = { ...target, schemas: further.map(({ schema }) => schema) };
  await lockTarget(tx, place);
  const [kept, now] = [await keptIn(tx, place), await databaseNow(tx)];
  // Those of other targets count among a table's versions, but are for their own sweep to release.
  const own = new Set(kept.flatMap((one) => (one.target === target.target ? one.id : [])));
  const expired = kept
    .filter((one) => own.has(one.id) && !one.isPinned && passedLimit(one, now))
    .slice(0, BATCH);
  for (const one of expired) {
    const idle = one.state === "writing" ? "not submitted within" : `${one.state} for more than`;
    const reason = `It expired: it was ${idle} ${passedLimit(one, now)}.`;
    await release(tx, await transition(tx, SYSTEM, await findPublish(tx, one.id), "abandon", { reason }));
  }
  const due = dueForRelease(kept, now)
    .filter(({ id }) => own.has(id))
    .slice(0, BATCH);
  for (const { id } of due) await release(tx, await findPublish(tx, id));
  return expired.length + due.length;
}

/** Expires a target's idle publishes, and releases its versions that are past their retention. */
export async function sweepTarget(target: Target, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await transaction((tx) => sweepBatch(tx, target))) >= BATCH);
}

/** Asks the stores again for what they did not remove, at most once in `pauseMs`. */
export async function retryRemovals(pauseMs = RETRY_REMOVAL_MS): Promise<void> {
  const triedBefore = new Date(+(await databaseNow(db())) - pauseMs);
  const stuck = await db().publish.findMany({
    where: { releasedAt: { not: null }, removedAt: null, removalTriedAt: { lte: triedBefore } },
    select: { id: true },
    orderBy: { removalTriedAt: "asc" },
    take: 1000,
  });
  for (const publish of stuck) await scheduleRemoval(db(), publish);
}
