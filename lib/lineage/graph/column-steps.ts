import { Prisma } from "@/lib/generated/prisma/client";
import type { ColumnRef, ColumnStep } from "@/lib/model/lineage/columns";
import { type NodeRef, OWN_NAMESPACE } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";
import { CURRENT_EDGE, type Heading } from "./walk";

const nodeJson = (table: string): Prisma.Sql =>
  Prisma.raw(`jsonb_build_object('id', ${table}.id, 'type', ${table}.type,
    'namespace', ${table}.namespace, 'name', ${table}.name)`);

/**
 * Whether the facet of `link`, a column edge into the dataset `target`, still holds. The latest does. A facet
 * does not say which job sent it, so where several write the dataset, those of the last 30 days do too.
 */
const STILL_HOLDS = Prisma.sql`EXISTS (
  SELECT FROM lineage_node_facets held
  WHERE (held.node_id, held.facet_id) = (link.to_dataset_id, link.facet_id) AND NOT EXISTS (
    SELECT FROM lineage_nodes alias
    JOIN lineage_node_facets later ON later.node_id = alias.id AND later.name = 'columnLineage'
    WHERE alias.canonical_id = target.canonical_id AND later.last_seen > held.last_seen AND (
      later.deleted OR later.last_seen > held.last_seen + interval '30 days' OR 1 >= (
        SELECT count(DISTINCT job.id) FROM lineage_nodes written
        JOIN lineage_edges edge ON edge.dataset_id = written.id AND edge.role = 'output'
        JOIN lineage_nodes job ON job.id = edge.job_id AND job.namespace <> ${OWN_NAMESPACE}
        WHERE written.canonical_id = target.canonical_id))))`;

const LINKS = Prisma.sql`lineage_column_edges link
  JOIN lineage_nodes source ON source.id = link.from_dataset_id
  JOIN lineage_nodes target ON target.id = link.to_dataset_id`;

/** The current edges of the graph, between jobs and the datasets as they are shown. */
const USES = Prisma.sql`(
  SELECT edge.job_id, edge.role, dataset.canonical_id AS dataset_id FROM lineage_edges edge
  JOIN lineage_nodes job ON job.id = edge.job_id AND job.namespace <> ${OWN_NAMESPACE}
  JOIN lineage_nodes dataset ON dataset.id = edge.dataset_id
  WHERE ${CURRENT_EDGE})`;

/**
 * The column edges that lead on from these columns. Tools disagree on letter case, so it is ignored.
 * A struct stands for its fields, and a null column for the whole dataset.
 */
export function columnSteps(
  columns: readonly ColumnRef[],
  heading: Heading,
  limit: number,
): Promise<Omit<ColumnStep, "distance">[]> {
  const [near, column] = heading === "downstream" ? ["source", "from_column"] : ["target", "to_column"];
  const linked = Prisma.raw(`lower(link.${column})`);
  const wanted = columns.map(({ dataset, column }) => ({ id: dataset.id, name: column }));
  return db().$queryRaw`
    WITH step AS (
      SELECT DISTINCT ON (1, lower(from_column), 2, lower(to_column))
        source.canonical_id AS source_id, target.canonical_id AS target_id, from_column, to_column, transformations
      FROM ${LINKS}
      JOIN json_to_recordset(${JSON.stringify(wanted)}::text::json) wanted(id uuid, name text)
        ON ${Prisma.raw(near)}.canonical_id = wanted.id AND (wanted.name IS NULL OR ${linked} IS NULL
          OR starts_with(${linked} || '.', lower(wanted.name) || '.'))
      WHERE ${Prisma.raw(near)}.canonical_id = ANY(${wanted.map(({ id }) => id)}::uuid[]) AND ${STILL_HOLDS}
      ORDER BY 1, lower(from_column), 2, lower(to_column), link.facet_id, link.position
      LIMIT ${limit}::int)
    SELECT jsonb_build_object('dataset', ${nodeJson("source")}, 'column', from_column) AS "from",
      jsonb_build_object('dataset', ${nodeJson("target")}, 'column', to_column) AS "to", transformations,
      (SELECT coalesce(jsonb_agg(DISTINCT ${nodeJson("job")}), '[]')
        FROM ${USES} written JOIN ${USES} reading USING (job_id) JOIN lineage_nodes job ON job.id = job_id
        WHERE written.role = 'output' AND written.dataset_id = target_id
          AND reading.role = 'input' AND reading.dataset_id = source_id) AS jobs
    FROM step JOIN lineage_nodes source ON source.id = source_id JOIN lineage_nodes target ON target.id = target_id
    ORDER BY to_column IS NULL, target.name, to_column, source.name, from_column`;
}

/**
 * The jobs that read one of these datasets and do not say which of its columns: none of their outputs has
 * column lineage from it, or one of their outputs has none at all.
 */
export function untracedReaders(ids: string[], limit: number): Promise<{ reads: string; job: NodeRef }[]> {
  const linksInto = Prisma.sql`SELECT FROM ${LINKS} WHERE target.canonical_id = written.dataset_id AND ${STILL_HOLDS}`;
  const outputs = Prisma.sql`SELECT FROM ${USES} written WHERE written.job_id = reader.id AND written.role = 'output'`;
  return db().$queryRaw`
    SELECT DISTINCT reading.dataset_id AS reads, ${nodeJson("reader")} AS job
    FROM ${USES} reading JOIN lineage_nodes reader ON reader.id = reading.job_id
    WHERE reading.role = 'input' AND reading.dataset_id = ANY(${ids}::uuid[]) AND (
      NOT EXISTS (${outputs} AND EXISTS (${linksInto} AND source.canonical_id = reading.dataset_id))
      OR EXISTS (${outputs} AND NOT EXISTS (${linksInto})))
    ORDER BY 2, 1 LIMIT ${limit}::int`;
}
