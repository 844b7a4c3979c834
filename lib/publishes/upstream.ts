import { setTimeout as sleep } from "node:timers/promises";
import type { Publish } from "@/lib/generated/prisma/client";
import { gatedNodes } from "@/lib/lineage/graph/gated";
import { type PublishRead, publishReads } from "@/lib/lineage/reads";
import { db, type Tx } from "@/lib/platform/db";
import { groupBy } from "@/lib/platform/group-by";
import { datasetOfResult, subjectOf } from "@/lib/reliability/observed";
import type { UpstreamFault } from "./views";

const MOST_PROJECTION_WAIT_MS = 10_000;

/** The usual answer is no, and then lineage need not be read. */
async function isAnythingAmiss(tx: Tx, { pipelineName, createdAt }: Publish): Promise<boolean> {
  const [{ amiss }] = await tx.$queryRaw<[{ amiss: boolean }]>`
    SELECT EXISTS (SELECT FROM incidents WHERE ended_at IS NULL AND pipeline IS DISTINCT FROM ${pipelineName})
      OR EXISTS (SELECT FROM publishes WHERE rolled_back_at >= ${createdAt} OR state = 'rolling_back') AS amiss`;
  return amiss;
}

/** A version of this input that was live while it was read, and has been taken back since. */
function withdrawnVersion(tx: Tx, pipelineName: string, table: string, reads: readonly PublishRead[]) {
  return tx.publish.findFirst({
    where: {
      pipelineName,
      tables: { some: { name: table } },
      OR: reads.map(({ from, until }) => ({
        publishedAt: { lte: until ?? undefined },
        OR: [{ rolledBackAt: { gte: from } }, { state: "rolling_back" }],
      })),
    },
    orderBy: { seq: "desc" },
  });
}

async function openIncident(tx: Tx, datasetId: string, pipelineName: string | undefined) {
  const names = await tx.lineageNode.findMany({ where: { canonicalId: datasetId } });
  const subjects = names.map(({ namespace, name }) =>
    subjectOf(datasetOfResult({ pipelineName: null, datasetNamespace: namespace }, name)),
  );
  return tx.incident.findFirst({
    where: {
      endedAt: null,
      OR: [{ subject: { in: subjects } }, ...(pipelineName ? [{ pipelineName }] : [])],
    },
    orderBy: { openedAt: "asc" },
  });
}

/** What is wrong with the datasets that a publish was built from, its own pipeline's tables apart. */
export async function upstreamFaults(tx: Tx, publish: Publish): Promise<UpstreamFault[]> {
  if (!(await isAnythingAmiss(tx, publish))) return [];
  const inputs = groupBy(await publishReads(tx, [publish]), ({ dataset }) => dataset.id);
  const gated = await gatedNodes([...inputs.keys()], tx);
  const faults: UpstreamFault[] = [];
  for (const [id, reads] of inputs) {
    const { pipeline, table } = gated.get(id) ?? {};
    const dataset = reads[0]?.dataset;
    if (!dataset || pipeline === publish.pipelineName) continue;
    const withdrawn = pipeline && table ? await withdrawnVersion(tx, pipeline, table, reads) : null;
    const incident = await openIncident(tx, id, pipeline);
    if (!withdrawn && !incident) continue;
    faults.push({
      dataset,
      message: withdrawn
        ? `It read \`${dataset.name}\` as of \`${withdrawn.key}\`, which was rolled back.`
        : `Its input \`${dataset.name}\` has an open incident${pipeline ? `, in \`${pipeline}\`` : ""}.`,
      publishId: withdrawn?.id ?? null,
      incidentId: incident?.id ?? null,
    });
  }
  return faults;
}

/**
 * Events are projected a moment after they are acknowledged, and the writer's last ones may name a new input.
 * A burst of events must not stop every pipeline, so the wait is short, and gives a caveat if it was in vain.
 */
export async function awaitLineage(publish: Publish): Promise<string | undefined> {
  const last = await db().lineagePending.findFirst({ orderBy: { chunkId: "desc" } });
  if (!last || !(await isAnythingAmiss(db(), publish))) return undefined;
  const deadline = Date.now() + MOST_PROJECTION_WAIT_MS;
  const earlier = { where: { chunkId: { lte: last.chunkId } } };
  while (await db().lineagePending.findFirst(earlier)) {
    if (Date.now() > deadline)
      return "Lineage was behind, so only the inputs that it already knew were checked for faults.";
    await sleep(20);
  }
  return undefined;
}
