import { logAction } from "@/lib/access/action-log";
import { Prisma } from "@/lib/generated/prisma/client";
import type { Actor } from "@/lib/model/access/actor";
import type { EdgeName, ManualEdge } from "@/lib/model/lineage/graph";
import type { NodeQuery } from "@/lib/model/lineage/nodes";
import { db, type Tx } from "@/lib/platform/db/client";
import { withProjectionLock } from "../projection/project";
import { findNode } from "./nodes";

async function readEdges(tx: Tx, condition: Prisma.Sql): Promise<ManualEdge[]> {
  const rows = await tx.$queryRaw<(EdgeName & { addedBy: string; at: Date })[]>`
    SELECT job.namespace AS "jobNamespace", job.name AS job, edge.role::text,
      shown.namespace AS "datasetNamespace", shown.name AS dataset, edge.added_by AS "addedBy", edge.first_seen AS at
    FROM lineage_edges edge
    JOIN lineage_nodes job ON job.id = edge.job_id
    JOIN lineage_nodes dataset ON dataset.id = edge.dataset_id
    JOIN lineage_nodes shown ON shown.id = dataset.canonical_id
    WHERE edge.origin = 'manual' AND ${condition}
    ORDER BY edge.first_seen, job.id, shown.id`;
  return rows.map(({ at, ...edge }) => ({ ...edge, addedAt: at.toISOString() }));
}

export async function listManualEdges(query: NodeQuery): Promise<ManualEdge[]> {
  const { id, type } = await findNode(query);
  return readEdges(
    db(),
    type === "job" ? Prisma.sql`job.id = ${id}::uuid` : Prisma.sql`shown.id = ${id}::uuid`,
  );
}

async function findEnds({ jobNamespace, job, role, datasetNamespace, dataset }: EdgeName) {
  const [{ id: jobId }, { id: datasetId }] = await Promise.all([
    findNode({ type: "job", namespace: jobNamespace, name: job }),
    findNode({ type: "dataset", namespace: datasetNamespace, name: dataset }),
  ]);
  // The dataset may have gone by another of its names when the edge was added.
  const isEdge = Prisma.sql`edge.job_id = ${jobId}::uuid AND edge.role = ${role}::lineage_role
    AND edge.dataset_id IN (SELECT id FROM lineage_nodes WHERE canonical_id = ${datasetId}::uuid)`;
  return { jobId, datasetId, isEdge };
}

/** Adding an edge that is there already changes nothing. */
export async function addManualEdge(actor: Actor, name: EdgeName): Promise<ManualEdge> {
  const { jobId, datasetId, isEdge } = await findEnds(name);
  return withProjectionLock(async (tx) => {
    const [existing] = await readEdges(tx, isEdge);
    if (existing) return existing;
    const now = new Date();
    const edge = { jobId, role: name.role, datasetId, origin: "manual", addedBy: actor.name } as const;
    await tx.lineageEdge.createMany({
      data: { ...edge, firstSeen: now, lastSeen: now, sinceChunk: 0 },
      skipDuplicates: true,
    });
    await logAction(tx, actor, { action: "edge.add", subjectId: jobId, details: name });
    return { ...name, addedBy: actor.name, addedAt: now.toISOString() };
  });
}

/** An edge that events report too stays in the graph. */
export async function removeManualEdge(actor: Actor, name: EdgeName): Promise<{ removed: boolean }> {
  const { jobId, isEdge } = await findEnds(name);
  return withProjectionLock(async (tx) => {
    const removed =
      (await tx.$executeRaw`DELETE FROM lineage_edges edge WHERE origin = 'manual' AND ${isEdge}`) > 0;
    if (removed) await logAction(tx, actor, { action: "edge.remove", subjectId: jobId, details: name });
    return { removed };
  });
}
