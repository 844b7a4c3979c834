import { describeDuration } from "@/lib/model/common/duration";
import type { FreshnessView } from "@/lib/model/reliability/metrics";
import { db, lockName, transaction } from "@/lib/platform/db/client";
import { newId } from "@/lib/platform/ids";
import { listFreshness } from "../metrics/freshness";
import { hasDestinations, type Notice, raiseAlert } from "./raise";

function noticeOf({ pipeline, late, lagSeconds, limitSeconds }: FreshnessView, spell: string): Notice {
  const [age, limit] = [lagSeconds, limitSeconds ?? 0].map((seconds) => describeDuration(seconds * 1000));
  return {
    kind: late ? "late" : "recovered",
    cause: [spell],
    title: `${late ? "Late" : "No longer late"}: ${pipeline}`,
    detail: `Its data is ${age} old; the limit is ${limit}.`,
    productionAffected: late,
    production: late ? "Production is affected: consumers read old data." : "Production is up to date.",
    pipeline,
    path: `/pipelines/${pipeline}`,
  };
}

/** Tells of each pipeline that has become late, and of each that has caught up. */
export async function alertLateness(): Promise<void> {
  if (!(await hasDestinations(db()))) {
    await db().lateSpell.deleteMany();
    return;
  }
  await transaction(async (tx) => {
    // Read under the lock, or a replica with an older reading would reopen a spell that has ended.
    await lockName(tx, "late spells");
    const spells = new Map((await tx.lateSpell.findMany()).map(({ pipeline, id }) => [pipeline, id]));
    for (const freshness of await listFreshness()) {
      const { pipeline, late, limitSeconds, sample } = freshness;
      const known = spells.get(pipeline);
      if (sample || !(late || known)) continue;
      const id = known ?? newId();
      if (!known) await tx.lateSpell.create({ data: { id, pipeline } });
      if (!late) await tx.lateSpell.delete({ where: { id } });
      // Taking the limit away is no recovery.
      if (limitSeconds !== null) await raiseAlert(tx, noticeOf(freshness, id));
    }
  });
}
