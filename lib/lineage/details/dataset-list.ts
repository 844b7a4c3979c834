import { Prisma } from "@/lib/generated/prisma/client";
import { type Page, toPage } from "@/lib/model/common/paging";
import type { DatasetFilters, DatasetSummary, DatasetsQuery } from "@/lib/model/lineage/datasets";
import { db } from "@/lib/platform/db/client";
import { OWN_TAGS } from "../graph/own-tags";
import { firstInState, stateOf } from "../graph/states";
import { readStatuses } from "../graph/status";
import { readGatedTables } from "../names/gated-tables";
import { findSpelled } from "../names/lookup";

const MOST_CHOICES = 1000;

/** Defines `listed`, the datasets of the present graph, and for them `gated`, `owned` and `tagged`. */
async function withDatasets(): Promise<Prisma.Sql> {
  const tables = await readGatedTables(db());
  const spelled = await findSpelled(db(), tables);
  const gated = tables.map(({ pipeline }, at) => ({ id: spelled[at]?.canonicalId, pipeline }));
  return Prisma.sql`
    WITH listed AS NOT MATERIALIZED (
      SELECT id, namespace, name FROM lineage_nodes WHERE type = 'dataset' AND id = canonical_id AND absence IS NULL),
    gated AS (
      SELECT given.*, pipeline.owner, pipeline.tags
      FROM jsonb_to_recordset(${JSON.stringify(gated)}::jsonb) AS given (id uuid, pipeline text)
      JOIN pipelines pipeline ON pipeline.name = given.pipeline WHERE given.id IS NOT NULL),
    owned AS (
      SELECT latest.id, entry->>'name' AS owner FROM (
        SELECT DISTINCT ON (1) node.canonical_id AS id, held.facet_id, held.deleted
        FROM lineage_node_facets held JOIN lineage_nodes node ON node.id = held.node_id
        WHERE held.name = 'ownership' ORDER BY 1, held.last_seen DESC, held.deleted DESC, held.facet_id) latest
      JOIN lineage_facets facet ON facet.id = facet_id, jsonb_path_query(facet.body, '$.owners[*]') entry
      WHERE NOT deleted AND entry->>'name' <> ''
      UNION SELECT id, owner FROM gated WHERE owner IS NOT NULL),
    tagged AS (SELECT node_id AS id, tag FROM ${OWN_TAGS} own UNION SELECT id, unnest(tags) FROM gated)`;
}

export async function readDatasetFilters(): Promise<DatasetFilters> {
  const choices = (column: string, from: string) =>
    Prisma.raw(`ARRAY(SELECT DISTINCT ${column} FROM ${from} ORDER BY 1 LIMIT ${MOST_CHOICES})`);
  const [filters] = await db().$queryRaw<[DatasetFilters]>`
    ${await withDatasets()}
    SELECT (SELECT count(*)::int FROM listed) AS datasets,
      (SELECT count(DISTINCT id)::int FROM gated JOIN listed USING (id)) AS gated,
      ${choices("namespace", "listed")} AS namespaces, ${choices("owner", "owned JOIN listed USING (id)")} AS owners,
      ${choices("tag", "tagged JOIN listed USING (id)")} AS tags,
      ${choices("pipeline", "gated JOIN listed USING (id)")} AS pipelines`;
  return filters;
}

function* conditions({ q, namespace, owner, tag, gate, pipeline }: DatasetsQuery): Generator<Prisma.Sql> {
  const anyName = Prisma.sql`SELECT canonical_id FROM lineage_nodes WHERE type = 'dataset'`;
  yield Prisma.sql`true`;
  for (const word of q?.split(/\s+/).filter(Boolean) ?? [])
    yield Prisma.sql`id IN (${anyName} AND strpos(lower(namespace) || '/' || ltrim(folded, '/'), search_fold(${word})) > 0
      OR strpos(folded, search_fold(${word})) > 0)`;
  if (namespace) yield Prisma.sql`id IN (${anyName} AND namespace = ${namespace})`;
  if (owner)
    yield Prisma.sql`id IN (SELECT id FROM owned WHERE search_fold(owner) IN (search_fold(${owner}), search_fold(${`team:${owner}`})))`;
  if (tag) yield Prisma.sql`id IN (SELECT id FROM tagged WHERE search_fold(tag) = search_fold(${tag}))`;
  if (gate !== undefined) yield Prisma.sql`(id IN (SELECT id FROM gated)) = ${gate}`;
  if (pipeline) yield Prisma.sql`id IN (SELECT id FROM gated WHERE pipeline = ${pipeline})`;
}

/** By name. A state is not stored, so the datasets that match the rest are asked for theirs until a page is full. */
export async function listDatasets(query: DatasetsQuery): Promise<Page<DatasetSummary>> {
  const { state, limit } = query;
  const offset = Number(query.cursor ?? 0);
  const datasets = await withDatasets();
  const matches = await db().$queryRaw<{ id: string }[]>`
    ${datasets} SELECT id FROM listed WHERE ${Prisma.join([...conditions(query)], " AND ")}
    ORDER BY name, namespace, id OFFSET ${offset}::int LIMIT ${state ? null : limit + 1}::int`;
  const ids = matches.map(({ id }) => id);
  const found = await (state ? firstInState(ids, state, { most: limit + 1 }) : readStatuses(ids));
  const { items, next } = toPage(found, limit, ({ id }) => String(offset + ids.indexOf(id) + 1));
  const rows = await db().$queryRaw<Omit<DatasetSummary, "pipeline" | "state" | "status">[]>`
    ${datasets}
    SELECT id, 'dataset' AS type, namespace, name, coalesce(owners, '{}') AS owners, coalesce(tags, '{}') AS tags
    FROM listed
    LEFT JOIN (SELECT id, array_agg(owner ORDER BY owner) AS owners FROM owned GROUP BY 1) its_owners USING (id)
    LEFT JOIN (SELECT id, array_agg(tag ORDER BY tag) AS tags FROM tagged GROUP BY 1) its_tags USING (id)
    WHERE id = ANY(${items.map(({ id }) => id)}::uuid[])`;
  const rowOf = new Map(rows.map((row) => [row.id, row]));
  return {
    next,
    items: items.flatMap((status) => {
      const row = rowOf.get(status.id);
      return row ? { ...row, pipeline: status.gate?.pipeline ?? null, state: stateOf(status), status } : [];
    }),
  };
}
