import { Prisma } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db";
import { OWN_NAMESPACE } from "../views";
import type { TagView } from "./views";

const MOST_TAGS = 500;

/**
 * Each `node` with each `tag` that it has: from its latest `tags` facet, from its pipeline, or from the
 * job that it runs under. Tools spell a bare tag as a key whose value is missing, `true` or the key again.
 */
const NODE_TAGS = Prisma.sql`
  WITH latest AS (
    SELECT DISTINCT ON (1) node.canonical_id AS node, held.facet_id, held.deleted
    FROM lineage_node_facets held JOIN lineage_nodes node ON node.id = held.node_id
    WHERE held.name = 'tags'
    ORDER BY 1, held.last_seen DESC, held.deleted DESC, held.facet_id),
  own AS (
    SELECT node, CASE WHEN coalesce(item->>'value', '') IN ('', 'true', item->>'key')
      THEN item->>'key' ELSE (item->>'key') || '=' || (item->>'value') END AS tag
    FROM latest JOIN lineage_facets facet ON facet.id = latest.facet_id, jsonb_path_query(body, 'lax $.tags[*]') item
    WHERE NOT deleted AND item->>'key' <> ''
    UNION ALL
    SELECT job.id, unnest(pipeline.tags)
    FROM pipelines pipeline JOIN lineage_nodes job ON job.name = pipeline.name
    WHERE job.type = 'job' AND job.namespace = ${OWN_NAMESPACE})
  SELECT node, tag FROM own
  UNION
  SELECT task.id, tag FROM own JOIN lineage_nodes task ON task.parent_id = own.node`;

export async function taggedIds(tag: string): Promise<string[]> {
  const rows = await db().$queryRaw<
    { node: string }[]
  >`SELECT node FROM (${NODE_TAGS}) tagged WHERE tag = ${tag}`;
  return rows.map(({ node }) => node);
}

export async function tagsOf(id: string): Promise<string[]> {
  const rows = await db().$queryRaw<{ tag: string }[]>`
    SELECT tag FROM (${NODE_TAGS}) tagged WHERE node = ${id}::uuid ORDER BY 1`;
  return rows.map(({ tag }) => tag);
}

/** The tags that are used most, in the order of their names. */
export function listTags(): Promise<TagView[]> {
  return db().$queryRaw`
    SELECT * FROM (
      SELECT tag, count(*)::int AS nodes FROM (${NODE_TAGS}) tagged
      GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${MOST_TAGS}::int) most
    ORDER BY tag`;
}
