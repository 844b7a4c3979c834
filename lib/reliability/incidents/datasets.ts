import type { Incident } from "@/lib/generated/prisma/client";
import type { Name } from "@/lib/lineage/events/names";
import { db } from "@/lib/platform/db";

/** A tool's file names a table without its database. That finds a dataset only if one alone has such a name. */
async function datasetEndingIn(table: string): Promise<Name[]> {
  const matches = await db().$queryRaw<Name[]>`
    SELECT namespace, name FROM lineage_nodes WHERE id IN (
      SELECT canonical_id FROM lineage_nodes
      WHERE type = 'dataset' AND right(lower('.' || name), length(${table}::text) + 1) = lower('.' || ${table}::text))
    LIMIT 2`;
  return matches.length === 1 ? matches : [];
}

/** The names in lineage of what an incident affects. */
export async function datasetsOf({
  kind,
  pipelineName,
  dataset,
  datasetNamespace,
}: Incident): Promise<Name[]> {
  if (dataset && datasetNamespace) return [{ namespace: datasetNamespace, name: dataset }];
  const tables = pipelineName ? await db().pipelineTable.findMany({ where: { pipelineName } }) : [];
  const named = tables.filter(({ name }) => name === dataset);
  if (kind === "observed" && dataset && named.length === 0) return datasetEndingIn(dataset);
  return (named.length > 0 ? named : tables).map((table) => ({
    namespace: table.datasetNamespace,
    name: table.datasetName,
  }));
}
