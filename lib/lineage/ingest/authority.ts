import type { Actor } from "@/lib/access/actor";
import { db } from "@/lib/platform/db";
import { assertionsOf } from "../events/facets";
import { digest } from "../events/names";
import type { Entry } from "../log";
import { branchesIn } from "../projection/branches";
import { placeArrivingTests } from "../unplaced-tests";

/** The branches on whose tables an event has assertions. */
function assertedBranches({ event: { inputs, outputs, dataset } }: Entry): string[] {
  return [...inputs, ...outputs, ...(dataset ? [dataset] : [])].flatMap((one) => {
    const named = branchesIn(one.name);
    return named.length > 0 && assertionsOf(one).length > 0 ? named : [];
  });
}

/**
 * Keeps a pipeline token's assertions from the branches of other pipelines. The event's lineage is still
 * taken, since one token often sends all of a scheduler's events.
 */
export async function withinAuthority(actor: Actor, entries: Entry[]): Promise<Entry[]> {
  await placeArrivingTests(db(), entries);
  if (actor.kind !== "pipeline_token") return entries;
  const asserted = entries.map(assertedBranches);
  const branches = asserted.flat();
  if (branches.length === 0) return entries;
  const foreign = await db().publish.findMany({
    where: { branch: { in: [...new Set(branches)] }, pipelineName: { notIn: [...actor.pipelines] } },
    select: { id: true, branch: true },
    orderBy: { id: "asc" },
  });
  return entries.map((entry, index) => {
    const barred = foreign.filter(({ branch }) => asserted[index]?.includes(branch));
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
