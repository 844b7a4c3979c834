import { overlaps, type Period, pipelineDatasets } from "@/lib/lineage/graph/reads";
import { groupBy } from "@/lib/model/common/group-by";
import { namesOf } from "@/lib/model/common/text";
import type { Tx } from "@/lib/platform/db/client";

/** Whether a rollback, past or still possible, could ask what a job or a pipeline did in some period. */
export type Holds = (kind: "job" | "pipeline", id: string, period: Period) => boolean;

type Link = { from: string; to: string };

/** The ways in which the rollback planner follows bad data: through any job ever, and from a table to its fellows. */
async function readLinks(tx: Tx): Promise<Link[]> {
  const edges = await tx.$queryRaw<{ job: string; role: string; dataset: string }[]>`
    SELECT DISTINCT job_id AS job, role::text, canonical_id AS dataset
    FROM lineage_edges JOIN lineage_nodes ON id = dataset_id`;
  const pipelines = await tx.pipeline.findMany({ select: { name: true } });
  const tables = await pipelineDatasets(tx, namesOf(pipelines));
  return [
    ...edges.map(({ job, role, dataset }) =>
      role === "input" ? { from: dataset, to: `job ${job}` } : { from: `job ${job}`, to: dataset },
    ),
    ...tables.flatMap(({ id, pipeline }) => [
      { from: id, to: `pipeline ${pipeline}` },
      { from: `pipeline ${pipeline}`, to: id },
    ]),
  ];
}

/**
 * A version can be rolled back until it is released, and its exposure then begins at its publish. Of one that was
 * rolled back, the time until its release covers both the exposure and the recovery.
 */
function readExposures(tx: Tx): Promise<(Period & { pipeline: string })[]> {
  return tx.$queryRaw`
    SELECT pipeline, min(published_at) AS "from", NULL AS until FROM publishes
    WHERE released_at IS NULL AND published_at IS NOT NULL AND origin <> 'adoption' GROUP BY 1
    UNION ALL
    SELECT pipeline, published_at, greatest(rolled_back_at, released_at) FROM publishes
    WHERE rolled_back_at IS NOT NULL AND published_at IS NOT NULL AND released_at IS NOT NULL`;
}

/** A pipeline's exposures hold everything downstream of it. */
export async function readHolds(tx: Tx): Promise<Holds> {
  const exposures = groupBy(await readExposures(tx), ({ pipeline }) => pipeline);
  const onward = groupBy(await readLinks(tx), ({ from }) => from);
  const held = new Map<string, Period[][]>();
  for (const [pipeline, periods] of exposures) {
    // A set's iterator also visits what is added on the way.
    const reached = new Set([`pipeline ${pipeline}`]);
    for (const node of reached) {
      for (const { to } of onward.get(node) ?? []) reached.add(to);
      held
        .set(node, held.get(node) ?? [])
        .get(node)
        ?.push(periods);
    }
  }
  return (kind, id, period) =>
    (held.get(`${kind} ${id}`) ?? []).some((periods) => periods.some((one) => overlaps(one, period)));
}
