import { Prisma } from "@/lib/generated/prisma/client";
import type { Tx } from "@/lib/platform/db/client";
import { datasetNamedBy } from "./observed";

/** A name's parts in lower case, each after a dot, so that one name is the end of another only part by part. */
const partsOf = (column: string): Prisma.Sql => Prisma.raw(`lower('.' || translate(${column}, '/"\`', '.'))`);

/**
 * The open incidents of result files that may be about these datasets. A file gives only the end of a table's
 * name, so each dataset whose name ends so counts, unless the file's own pipeline publishes such a table.
 * dbt gives a source's name where the schema would be, so if that finds nothing, the table's name alone counts.
 */
export function fileIncidentsOn(
  tx: Tx,
  datasetIds: readonly string[],
): Promise<{ incidentId: string; datasetId: string }[]> {
  return tx.$queryRaw`
    WITH failing AS MATERIALIZED (
      SELECT id, pipeline, dataset, ${partsOf("dataset")} AS ending FROM incidents
      WHERE kind = 'observed' AND ended_at IS NULL AND dataset_namespace IS NULL AND NOT EXISTS (
        SELECT FROM pipeline_tables WHERE (pipeline, name) = (incidents.pipeline, incidents.dataset)))
    SELECT DISTINCT failing.id AS "incidentId", node.canonical_id AS "datasetId"
    FROM failing JOIN lineage_nodes node
      ON regexp_replace(${partsOf("node.name")}, '^.*\\.', '') = regexp_replace(ending, '^.*\\.', '')
    WHERE node.canonical_id = ANY(${datasetIds}::uuid[]) AND (
      right(${partsOf("node.name")}, length(ending)) = ending
      OR EXISTS (SELECT FROM audits WHERE pipeline = failing.pipeline AND format IN ('dbt', 'dbt_freshness'))
        AND ${datasetNamedBy(Prisma.raw("failing.dataset"))} IS NULL)`;
}
