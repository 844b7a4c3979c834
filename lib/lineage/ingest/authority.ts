import type { Actor } from "@/lib/access/actor";
import { db } from "@/lib/platform/db";
import { digest } from "../events/names";
import type { Entry } from "../log";

/**
 * Keeps a pipeline token's assertions from the branches of other pipelines. The event's lineage is still
 * taken, since one token often sends all of a scheduler's events.
 */
export async function withinAuthority(actor: Actor, entries: Entry[]): Promise<Entry[]> {
  const branches = entries.flatMap(({ assertsOn }) => assertsOn);
  if (actor.kind !== "pipeline_token" || branches.length === 0) return entries;
  const foreign = await db().publish.findMany({
    where: { branch: { in: [...new Set(branches)] }, pipelineName: { notIn: [...actor.pipelines] } },
    select: { id: true, branch: true },
    orderBy: { id: "asc" },
  });
  return entries.map((entry) => {
    const barred = foreign.filter(({ branch }) => entry.assertsOn.includes(branch));
    if (barred.length === 0) return entry;
    const barredFrom = barred.map(({ id }) => id);
    const doubts = barred.map(
      ({ branch }) =>
        `Its assertions on \`${branch}\` do not count: this token is not for that branch's pipeline. Send them with one that is.`,
    );
    // Under an id of its own, so that the same event from the right token is not taken for a repeat.
    return {
      ...entry,
      id: digest(`${entry.id} ${barredFrom}`),
      barredFrom,
      doubts: [...doubts, ...entry.doubts],
    };
  });
}
