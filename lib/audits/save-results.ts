import type { Tx } from "@/lib/platform/db";
import { storableJson } from "@/lib/platform/text";
import type { NewResult } from "./results";

/** One statement with one parameter: `createMany` takes some 40 KB of memory for each row. */
export async function saveResults(tx: Tx, auditId: string, results: readonly NewResult[]): Promise<void> {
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
