import { Prisma } from "@/lib/generated/prisma/client";
import { notFound } from "@/lib/model/common/errors";
import { groupBy } from "@/lib/model/common/group-by";
import type { RunDetails, RunQuery } from "@/lib/model/lineage/details";
import { OWN_NAMESPACE } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import { Branches, branchesIn } from "../events/branches";
import { type LineageEvent, readEvent } from "../events/event";
import { nodeId } from "../events/names";
import { type Fields, textOf } from "../events/values";
import { facetViews } from "./node";
import { findRun, readRunEvents } from "./run-events";
import { selectRuns } from "./runs";

/** A streaming job's run has events without end. */
const MAX_EVENTS_READ = 50;
const COVERED = new Set(["errorMessage", "nominalTime", "parent", "parentRun", "sql", "tidegate_publish"]);
const COVERED_OF_DATASETS = new Set(["inputStatistics", "outputStatistics"]);

type Used = Omit<RunDetails["datasets"][number], "facets"> & { sentAs: string[] };

async function datasetsOf(runId: string, events: LineageEvent[]): Promise<RunDetails["datasets"]> {
  const used = await db().$queryRaw<Used[]>`
    SELECT shown.id, shown.type::text, shown.namespace, shown.name, used.role::text,
      max(row_count) AS rows, max(byte_count) AS bytes, array_agg(sent.id::text) AS "sentAs"
    FROM lineage_run_datasets used
    JOIN lineage_nodes sent ON sent.id = used.dataset_id JOIN lineage_nodes shown ON shown.id = sent.canonical_id
    WHERE used.run_id = ${runId}::uuid GROUP BY shown.id, used.role ORDER BY used.role, shown.name`;
  const sent = events.flatMap(({ inputs, outputs }) => [
    ...inputs.map((dataset) => ({ role: "input", dataset })),
    ...outputs.map((dataset) => ({ role: "output", dataset })),
  ]);
  const branches = await Branches.find(
    db(),
    sent.flatMap(({ dataset }) => branchesIn(dataset.name)),
  );
  const sentBy = groupBy(
    sent,
    ({ role, dataset }) => role + nodeId("dataset", branches.resolve(dataset).name),
  );
  return used.map(({ sentAs, ...row }) => {
    const facets = sentAs
      .flatMap((id) => sentBy.get(row.role + id) ?? [])
      // Some tools put a run's test results among the dataset's own facets.
      .flatMap(({ dataset }) => [
        ...[...dataset.facets].filter(([name]) => name.startsWith("dataQuality")),
        ...dataset.runFacets,
      ]);
    return { ...row, facets: facetViews(new Map(facets), COVERED_OF_DATASETS) };
  });
}

/** The publish of which one of the gate's own runs is an outcome. */
async function publishOf(facet: Fields | undefined): Promise<RunDetails["publishes"]> {
  const id = textOf(facet?.id);
  const publish = id && (await db().publish.findUnique({ where: { id } }));
  return publish ? [{ id, pipeline: publish.pipelineName, key: publish.key }] : [];
}

export async function readRun(query: RunQuery): Promise<RunDetails> {
  const { id, parentId, rootId, reported, nominalStart, nominalEnd } = await findRun(query);
  const [family, logged, events, children, aging] = await Promise.all([
    selectRuns(Prisma.sql`run.id IN (${id}::uuid, ${parentId}::uuid, ${rootId}::uuid)`, 3),
    readRunEvents(id, 0, MAX_EVENTS_READ),
    db().lineageEvent.count({ where: { runId: id } }),
    db().lineageRun.count({ where: { parentId: id, reported: true } }),
    db().lineageAgingRun.count({ where: { runId: id } }),
  ]);
  const [run, parent = null, root = null] = [id, parentId, rootId].map((one) =>
    family.find((run) => run.id === one),
  );
  if (!run) throw notFound("This run has just passed its retention.");

  // A later facet replaces an earlier one of its name.
  const read = logged.items
    .toReversed()
    .sort((a, b) => a.time.localeCompare(b.time))
    .map(({ event }) => readEvent(event));
  const facets = new Map(read.flatMap((event) => [...(event.run?.facets ?? [])]));
  const jobFacets = new Map(read.flatMap((event) => [...(event.job?.facets ?? [])]));
  const error = facets.get("errorMessage");
  return {
    ...run,
    reported,
    parent,
    root,
    children,
    events,
    eventsRead: read.length,
    eventsExpired: reported && aging > 0,
    nominalStart: nominalStart?.toISOString() ?? null,
    nominalEnd: nominalEnd?.toISOString() ?? null,
    // The run's row keeps only the start of a long message.
    error: textOf(error?.message) ?? run.error,
    stackTrace: textOf(error?.stackTrace) ?? null,
    sql: textOf((facets.get("sql") ?? jobFacets.get("sql"))?.query) ?? null,
    publishes:
      run.job.namespace === OWN_NAMESPACE ? await publishOf(facets.get("tidegate_publish")) : run.publishes,
    datasets: await datasetsOf(id, read),
    facets: facetViews(facets, COVERED),
  };
}
