import { z } from "zod";
import { Prisma } from "@/lib/generated/prisma/client";
import type { ObservedResultView } from "@/lib/model/audits/reports";
import { cursorLike, type Page, PageQuery, toPage } from "@/lib/model/common/paging";
import { findPipeline } from "@/lib/pipelines/pipelines";
import { db } from "@/lib/platform/db/client";

export const ObservedQuery = PageQuery.extend({
  passed: z.stringbool().optional(),
  cursor: cursorLike(/^\d{1,18}_\d{1,14}$/),
});

type Row = Omit<ObservedResultView, "at"> & { at: Date; receivedAt: Date };

/** Last received first. */
export async function listObservedResults(
  pipelineName: string,
  { cursor, limit, passed }: z.output<typeof ObservedQuery>,
): Promise<Page<ObservedResultView>> {
  await findPipeline(db(), pipelineName);
  const [id, time] = cursor?.split("_") ?? [];
  const before = time === undefined ? "infinity" : new Date(Number(time)).toISOString();
  const wanted = passed === undefined ? Prisma.sql`true` : Prisma.sql`(status = 'pass') = ${passed}`;
  // The OFFSETs fix the plan: go back through the reports only until there are enough.
  const rows = await db().$queryRaw<Row[]>`
    SELECT result.id::text, coalesce(format, '') AS format, name, table_name AS "table", column_name AS "column",
      status::text, message, failed_rows::float8 AS "failedRows", total_rows::float8 AS "totalRows", at,
      started_at AS "receivedAt"
    FROM (
      SELECT id, format, started_at FROM audits
      WHERE pipeline = ${pipelineName} AND publish_id IS NULL AND kind = 'reported'
        AND started_at <= ${before}::text::timestamptz
      ORDER BY started_at DESC OFFSET 0) report,
    LATERAL (SELECT * FROM results WHERE audit_id = report.id AND ${wanted} OFFSET 0) result
    WHERE (started_at, result.id) < (${before}::text::timestamptz, ${id ?? "0"}::bigint)
    ORDER BY started_at DESC, result.id DESC LIMIT ${limit + 1}::int`;
  const { items, next } = toPage(rows, limit, (row) => `${row.id}_${row.receivedAt.getTime()}`);
  return { next, items: items.map(({ receivedAt, at, ...result }) => ({ ...result, at: at.toISOString() })) };
}
