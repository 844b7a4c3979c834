import type { Pipeline } from "@/lib/generated/prisma/client";
import { durationMs } from "@/lib/model/common/duration";
import { groupBy } from "@/lib/model/common/group-by";
import { type Page, type PageQuery, toPage } from "@/lib/model/common/paging";
import type { Definition } from "@/lib/model/pipelines/definition";
import type { PipelineSummary, PipelineView } from "@/lib/model/pipelines/pipeline";
import { schemasOf } from "@/lib/model/pipelines/table-id";
import { db } from "@/lib/platform/db/client";
import { withManifests } from "./dbt/live";
import { definitionOf, findPipeline, sharedDefinitionOf } from "./pipelines";
import { policyOf } from "./policy";
import { earlierTarget, policyWarnings } from "./warnings";

const RECENT_PUBLISHES = 12;

export function freshnessSeconds({ freshness }: Definition): number | null {
  return freshness ? durationMs(freshness) / 1000 : null;
}

async function summarize(pipelines: Pipeline[]): Promise<PipelineSummary[]> {
  const names = pipelines.map(({ name }) => name);
  const [recent, live] = await Promise.all([
    db().$queryRaw<{ pipeline: string; id: string; key: string; state: string; stateAt: Date }[]>`
      SELECT name AS pipeline, id, key, state::text, state_at AS "stateAt"
      FROM unnest(${names}::text[]) name,
           LATERAL (SELECT * FROM publishes WHERE pipeline = name AND NOT dry_run
                    ORDER BY seq DESC LIMIT ${RECENT_PUBLISHES}) latest
      ORDER BY seq DESC`,
    db().$queryRaw<{ pipeline: string; publishedAt: Date }[]>`
      SELECT name AS pipeline, published_at AS "publishedAt"
      FROM unnest(${names}::text[]) name,
           LATERAL (SELECT published_at FROM publishes WHERE pipeline = name AND live_seq IS NOT NULL
                    ORDER BY live_seq DESC LIMIT 1) newest`,
  ]);
  const recentOf = groupBy(recent, ({ pipeline }) => pipeline);
  const liveSince = new Map(live.map(({ pipeline, publishedAt }) => [pipeline, publishedAt]));
  return pipelines.map((pipeline) => {
    const definition = sharedDefinitionOf(pipeline);
    return {
      ...pipeline,
      description: definition.description ?? null,
      store: pipeline.storeName,
      schemas: schemasOf(pipeline),
      approval: definition.approval,
      freshnessSeconds: freshnessSeconds(definition),
      publishedAt: liveSince.get(pipeline.name)?.toISOString() ?? null,
      recent: (recentOf.get(pipeline.name) ?? []).map((row) => ({
        ...row,
        stateAt: row.stateAt.toISOString(),
      })),
      updatedAt: pipeline.updatedAt.toISOString(),
    };
  });
}

export async function listPipelines({ cursor, limit }: PageQuery): Promise<Page<PipelineSummary>> {
  const rows = await db().pipeline.findMany({
    where: { name: { gt: cursor } },
    orderBy: { name: "asc" },
    take: limit + 1,
  });
  return toPage(await summarize(rows), limit, ({ name }) => name);
}

export async function getPipeline(name: string): Promise<PipelineView> {
  const pipeline = await findPipeline(db(), name);
  const [[summary], tables] = await Promise.all([
    summarize([pipeline]),
    db().pipelineTable.findMany({ where: { pipelineName: name }, orderBy: { name: "asc" } }),
  ]);
  const definition = definitionOf(pipeline);
  const policy = await policyOf(db(), definition);
  const warnings = [
    ...(await policyWarnings(db(), definition, policy)),
    ...(await earlierTarget(db(), pipeline)),
  ];
  return {
    ...(summary as PipelineSummary),
    hold: pipeline.hold ?? (warnings.some((warning) => warning === policy.hold) ? null : policy.hold),
    definition,
    hasManifest: (await withManifests(db(), [name])).length > 0,
    warnings,
    shared: policy.ownerships.flatMap(({ kind, table, owner, partners }) =>
      kind === "disputed" || kind === "barred" || partners.length === 0
        ? []
        : { table, owner, with: partners.map(({ name }) => name) },
    ),
    rules: policy.rules,
    datasets: tables.map((table) => ({
      table: table.name,
      namespace: table.datasetNamespace,
      name: table.datasetName,
    })),
  };
}
