import { z } from "zod";
import { findPipeline } from "@/lib/pipelines/pipelines";
import { db } from "@/lib/platform/db";
import { type Page, SerialPageQuery, toPage } from "@/lib/platform/paging";
import type { ObservedResultView } from "./views";

export const ObservedQuery = SerialPageQuery.extend({ passed: z.stringbool().optional() });

const countOf = (rows: bigint | null): number | null => (rows === null ? null : Number(rows));

/** Last received first. */
export async function listObservedResults(
  pipelineName: string,
  { cursor, limit, passed }: z.output<typeof ObservedQuery>,
): Promise<Page<ObservedResultView>> {
  await findPipeline(db(), pipelineName);
  const rows = await db().result.findMany({
    where: {
      audit: { pipelineName, publishId: null, kind: "reported" },
      ...(cursor && { id: { lt: BigInt(cursor) } }),
      ...(passed !== undefined && { status: passed ? "pass" : { not: "pass" } }),
    },
    include: { audit: { select: { format: true } } },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const views = rows.map(
    ({ id, name, table, column, status, message, at, audit, failedRows, totalRows }) => ({
      id: String(id),
      format: audit.format ?? "",
      name,
      table,
      column,
      status,
      message,
      failedRows: countOf(failedRows),
      totalRows: countOf(totalRows),
      at: at.toISOString(),
    }),
  );
  return toPage(views, limit, ({ id }) => id);
}
