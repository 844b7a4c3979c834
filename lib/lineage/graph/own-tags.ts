import { Prisma } from "@/lib/generated/prisma/client";
import { OWN_NAMESPACE } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";

/**
 * Each node's own tags, as rows of `(node_id, tag)`: those of its latest `tags` facet, and for a pipeline's
 * job those of the pipeline. A tag reads `key=value`, or just `key` where the value adds nothing.
 */
export const OWN_TAGS = Prisma.sql`(
  SELECT node_id, (entry->>'key') || CASE WHEN coalesce(entry->>'value', '') IN ('', 'true', entry->>'key')
    THEN '' ELSE '=' || (entry->>'value') END AS tag
  FROM (
    SELECT DISTINCT ON (1) node.canonical_id AS node_id, held.facet_id, held.deleted
    FROM lineage_node_facets held JOIN lineage_nodes node ON node.id = held.node_id
    WHERE held.name = 'tags' ORDER BY 1, held.last_seen DESC, held.deleted DESC, held.facet_id) latest
  JOIN lineage_facets facet ON facet.id = facet_id, jsonb_path_query(facet.body, '$.tags[*]') entry
  WHERE NOT deleted AND entry->>'key' <> ''
  UNION ALL
  SELECT job.id, unnest(pipeline.tags) FROM pipelines pipeline
  JOIN lineage_nodes job ON (job.type, job.namespace, job.name) = ('job', ${OWN_NAMESPACE}, pipeline.name))`;

export async function ownTagsOf(ids: string[]): Promise<Map<string, string[]>> {
  const rows = await db().$queryRaw<{ id: string; tags: string[] }[]>`
    SELECT node_id AS id, array_agg(DISTINCT tag) AS tags FROM ${OWN_TAGS} tagged
    WHERE node_id = ANY(${ids}::uuid[]) GROUP BY 1`;
  return new Map(rows.map(({ id, tags }) => [id, tags]));
}
