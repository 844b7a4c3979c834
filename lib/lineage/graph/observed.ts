import { Prisma } from "@/lib/generated/prisma/client";
import type { NodeStatus } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";

/** A check that has been removed stops counting once this many later audits have passed it by. */
const AUDITS_READ = 100;

/**
 * The results of the assertions on these datasets' latest audits outside any publish, as rows of `node`,
 * `audit_id`, `name`, `status` and `at`. Where dbt's file has replaced an assertion, its result stands in.
 */
export const observedResults = (ids: string[]): Prisma.Sql => Prisma.sql`(
  SELECT dataset.canonical_id AS node, audit.id AS audit_id, result.name, result.status, result.at
  FROM lineage_nodes dataset,
  LATERAL (
    SELECT id, run FROM audits WHERE dataset_id = dataset.id AND publish_id IS NULL
    ORDER BY finished_at DESC LIMIT ${AUDITS_READ}::int) audit,
  LATERAL (
    SELECT name, status, at FROM results WHERE audit_id = audit.id
    UNION ALL
    SELECT name, status, at FROM audits file JOIN results ON audit_id = file.id
    WHERE file.run = audit.run AND file.format = 'dbt' AND counted
      AND lower(table_name) = lower(translate(regexp_replace(dataset.name, '^.*\\.', ''), '"', ''))) result
  WHERE dataset.canonical_id = ANY(${ids}::uuid[]))`;

/** A tool's file names a table without its database. That finds a dataset only if one alone has such a name. */
export const datasetNamedBy = (table: Prisma.Sql): Prisma.Sql => Prisma.sql`(
  SELECT (array_agg(canonical_id))[1] FROM lineage_nodes
  WHERE type = 'dataset' AND split_part(lower(name), '.', -1) = split_part(lower(${table}), '.', -1)
    AND right(lower('.' || name), length(${table}) + 1) = lower('.' || ${table})
  HAVING count(DISTINCT canonical_id) = 1)`;

/** The datasets on which a result file has opened an incident that has not ended. */
function failingInFiles(ids: string[], at?: Date): Promise<{ node: string; audit: "fail"; at: Date }[]> {
  const time = Prisma.sql`${at?.toISOString() ?? "infinity"}::text::timestamptz`;
  return db().$queryRaw`
    SELECT * FROM (
      SELECT ${datasetNamedBy(Prisma.raw("dataset"))} AS node, 'fail' AS audit, opened_at AS at FROM incidents
      WHERE kind = 'observed' AND dataset_namespace IS NULL AND opened_at <= ${time}
        AND (ended_at IS NULL OR ended_at > ${time}) OFFSET 0) failing
    WHERE node = ANY(${ids}::uuid[])`;
}

/** For each of these datasets that has been checked, the worst of its checks' latest results. */
export async function observedAudits(ids: string[], at?: Date): Promise<Map<string, NodeStatus["observed"]>> {
  const rows = await db().$queryRaw<{ node: string; audit: "pass" | "warn" | "fail"; at: Date }[]>`
    SELECT node, max(at) AS at, CASE WHEN bool_or(status IN ('fail', 'error')) THEN 'fail'
      WHEN bool_and(status = 'pass') THEN 'pass' ELSE 'warn' END AS audit
    FROM (
      SELECT DISTINCT ON (node, name) * FROM ${observedResults(ids)} observed
      WHERE status <> 'skipped' AND at <= ${at?.toISOString() ?? "infinity"}::text::timestamptz
      ORDER BY node, name, at DESC, status = 'pass') latest
    GROUP BY node`;
  const failing = await failingInFiles(ids, at);
  return new Map(
    [...rows, ...failing].map((row) => [row.node, { audit: row.audit, at: row.at.toISOString() }]),
  );
}
