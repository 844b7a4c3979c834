import { redactText } from "@/lib/lineage/events/secret-text";
import { eraseFromLogSince } from "@/lib/lineage/projection/erase";
import type { NewResult } from "@/lib/model/audits/results";
import { storableJson } from "@/lib/model/common/text";
import { holdMarks, Sensitivity } from "@/lib/pipelines/sensitivity";
import type { Tx } from "@/lib/platform/db/client";
import { eraseFromResults } from "./sensitive/erase-results";
import { maskResults } from "./sensitive/mask-results";
import { lacksSensitiveColumn, type Origin, originSql } from "./sensitive/origin";

type Audit = { origin: Origin; isReported: boolean; publish: { id: string; createdAt: string } | null };

/** By the marks as they stand now, since a column may have been marked while the checks ran. */
async function masked(tx: Tx, auditId: string, results: readonly NewResult[]): Promise<NewResult[]> {
  await holdMarks(tx);
  const sensitivity = await Sensitivity.read(tx);
  const [{ origin, isReported, publish }] = await tx.$queryRawUnsafe<[Audit]>(
    `SELECT ${originSql("a.pipeline")} AS origin, a.kind = 'reported' AS "isReported",
       CASE WHEN p.id IS NOT NULL THEN json_build_object('id', p.id, 'createdAt', p.created_at) END AS publish
     FROM audits a LEFT JOIN publishes p ON p.id = a.publish_id WHERE a.id = $1`,
    auditId,
  );
  // What a tool reported before the submit could not yet be known to be about a renamed column.
  if (publish && !isReported && lacksSensitiveColumn(sensitivity, origin)) {
    await eraseFromResults(tx, sensitivity, "a.publish_id = $1 AND a.kind = 'reported'", publish.id);
    await eraseFromLogSince(tx, new Date(publish.createdAt));
  }
  // A tool's error often repeats the statement that failed, with its credentials.
  const safe = results.map((one) =>
    isReported && one.message ? { ...one, message: redactText(one.message) } : one,
  );
  return maskResults(sensitivity, { ...origin, isReported, isStored: false }, safe);
}

/** One statement with one parameter: `createMany` takes some 40 KB of memory for each row. */
export async function saveResults(tx: Tx, auditId: string, found: readonly NewResult[]): Promise<void> {
  const results = await masked(tx, auditId, found);
  const now = new Date();
  const rows = results.map(({ table, column, failedRows, totalRows, reads, at = now, ...result }) => ({
    ...result,
    table_name: table,
    column_name: column,
    failed_rows: failedRows,
    total_rows: totalRows,
    reads: reads?.length ? reads : null,
    at,
  }));
  await tx.$executeRaw`
    INSERT INTO results (audit_id, name, table_name, column_name, type, status, blocking, counted, waivable,
      failed_rows, total_rows, value, message, sample, anomaly, reads, at)
    SELECT ${auditId}, name, table_name, column_name, type, status, blocking, coalesce(counted, true),
      coalesce(waivable, true), failed_rows, total_rows, value, message, sample, anomaly, reads, at
    FROM json_populate_recordset(NULL::results, ${storableJson(rows)}::text::json)`;
}
