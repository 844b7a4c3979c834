import { type Incident, Prisma } from "@/lib/generated/prisma/client";
import type { Name } from "@/lib/lineage/events/names";
import { datasetNamedBy } from "@/lib/lineage/graph/observed";
import { db } from "@/lib/platform/db/client";

function datasetEndingIn(table: string): Promise<Name[]> {
  return db()
    .$queryRaw`SELECT namespace, name FROM lineage_nodes WHERE id = ${datasetNamedBy(Prisma.sql`${table}::text`)}`;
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
