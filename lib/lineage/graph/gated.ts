import { OWN_NAMESPACE } from "@/lib/model/lineage/nodes";
import { db, type Tx } from "@/lib/platform/db/client";
import { possibleIds } from "./nodes";

export type Gated = { pipeline: string; table: string | null; owner: string | null; tier: number | null };

/** The pipeline behind each of these nodes that is a gated table, or a pipeline's own job. */
export async function gatedNodes(ids: string[], tx: Tx = db()): Promise<Map<string, Gated>> {
  const rows = await tx.$queryRaw<
    (Gated & { node: string; named: string; namespace: string; name: string })[]
  >`
    SELECT node.canonical_id AS node, node.id AS named, coalesce(gated.dataset_namespace, '') AS namespace, node.name,
      pipeline.name AS pipeline, gated.name AS table, pipeline.owner, pipeline.tier
    FROM lineage_nodes node
    LEFT JOIN pipeline_tables gated ON node.type = 'dataset' AND gated.dataset_name = node.name
    JOIN pipelines pipeline ON pipeline.name =
      CASE WHEN node.type = 'job' AND node.namespace = ${OWN_NAMESPACE} THEN node.name ELSE gated.pipeline END
    WHERE node.canonical_id = ANY(${ids}::uuid[])`;
  // The join found tables of the same name. Only those on the same server count.
  const matches = rows.filter((row) => row.table === null || possibleIds("dataset", row).includes(row.named));
  return new Map(matches.map((row) => [row.node, row]));
}
