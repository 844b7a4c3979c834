import { crc32 } from "node:zlib";
import { OWN_NAMESPACE } from "@/lib/model/lineage/nodes";
import { oncePerSnapshot, type Tx } from "@/lib/platform/db/client";
import type { LineageEvent } from "../events/event";
import { ancestorsOf, otherNamesOf } from "../events/facets";
import type { Name } from "../events/names";
import { foldName } from "../names/fold";

// Each chunk of the log lists what its events are about. So the gate can tell, without reading a backlog,
// whether any of it concerns a publish. Two names that share a number cost a needless wait, and no more.

type Kind = "branch" | "dataset" | "job" | "child of";

export const topic = (kind: Kind, name: string): number => crc32(`${kind} ${name}`) | 0;

/** The same for all spellings of its name, in any namespace. */
export const datasetTopic = (name: Name): number => topic("dataset", foldName(name).lookupKey);

/** A dataset that is only read is no topic: its readers say nothing of what it holds. */
export function topicsOf(entries: readonly { event: LineageEvent; branches: string[] }[]): number[] {
  const topics = new Set<number>();
  for (const { event, branches } of entries) {
    const { job, run, inputs, outputs, dataset } = event;
    // The gate learns nothing from its own events, and must not wait for them.
    if (job?.namespace === OWN_NAMESPACE && inputs.length === 0) continue;
    for (const branch of branches) topics.add(topic("branch", branch));
    if (job) topics.add(topic("job", job.name));
    const parent = run && ancestorsOf(run.facets).parent;
    if (parent) topics.add(topic("child of", parent.job.name));
    const judgedOrAliased = inputs.filter(
      ({ facets, runFacets, tests }) =>
        tests ||
        facets.has("symlinks") ||
        facets.has("dataQualityAssertions") ||
        runFacets.has("dataQualityAssertions"),
    );
    for (const one of [...outputs, ...judgedOrAliased, ...(dataset ? [dataset] : [])])
      for (const name of [one, ...otherNamesOf(one.facets)]) topics.add(datasetTopic(name));
  }
  return [...topics];
}

/** The topics of what had arrived by some time and still waits. Null stands for chunks that list none. */
export async function waitingTopics(tx: Tx, by: Date): Promise<Set<number | null>> {
  const rows = await tx.$queryRaw<{ topic: number | null }[]>`
    SELECT DISTINCT unnest(coalesce(topics, '{NULL}')) AS topic
    FROM lineage_pending JOIN lineage_chunks ON id = chunk_id WHERE received_at <= ${by}`;
  return new Set(rows.map(({ topic }) => topic));
}

/** Puts the chunks with these topics at the head of the queue. Gives the time since when one has been there. */
export async function hurry(tx: Tx, topics: readonly number[], by: Date): Promise<Date | null> {
  // A locked row is in the batch that is being projected.
  const [{ since }] = await tx.$queryRaw<[{ since: Date | null }]>`
    WITH wanted AS (
      SELECT chunk_id, awaited_at FROM lineage_pending JOIN lineage_chunks ON id = chunk_id
      WHERE received_at <= ${by} AND (topics IS NULL OR topics && ${topics}::int[])),
    hurried AS (
      UPDATE lineage_pending SET awaited_at = now() WHERE chunk_id IN (
        SELECT chunk_id FROM lineage_pending WHERE chunk_id IN (SELECT chunk_id FROM wanted) AND awaited_at IS NULL
        FOR UPDATE SKIP LOCKED)
      RETURNING awaited_at)
    SELECT least((SELECT min(awaited_at) FROM wanted), (SELECT min(awaited_at) FROM hurried)) AS since`;
  return since;
}

/** Whether the projection has set aside an event of a chunk that names one of these branches. */
export async function isAnySetAside(tx: Tx, branches: string[]): Promise<boolean> {
  const rows = await oncePerSnapshot(
    tx,
    ["set aside"],
    () => tx.$queryRaw<{ topic: number }[]>`
    SELECT DISTINCT unnest(topics) AS topic FROM lineage_chunks
    WHERE id IN (SELECT chunk_id FROM lineage_events WHERE fault IS NOT NULL)`,
  );
  const topics = new Set(branches.map((branch) => topic("branch", branch)));
  return rows.some((row) => topics.has(row.topic));
}
