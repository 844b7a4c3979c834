import { z } from "zod";
import { Prisma } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db";
import { type Page, PageQuery, toPage } from "@/lib/platform/paging";
import { checkScope, inScope, optional, Scope } from "./scope";
import { COUNTED_RESULTS, ENDED_INCIDENTS, FIRST_AUDITS, OPEN_INCIDENTS } from "./sources";
import type { CountedResultView, FirstAuditView, IncidentView } from "./views";

const ListQuery = Scope.extend({
  limit: PageQuery.shape.limit,
  cursor: optional(z.string().regex(/^-?\d{1,14}_\w{1,40}$/, "must be the `next` of an earlier page")),
});
export const RateRowsQuery = ListQuery.extend({ passed: optional(z.stringbool()) });
export const IncidentsQuery = ListQuery.extend({ state: optional(z.enum(["open", "ended"])) });

type Listing = { source: Prisma.Sql; columns: Prisma.Sql; where?: Prisma.Sql };
type Position = { id: string; at: Date };

/** Newest first. */
async function list<Row>(
  { source, columns, where = Prisma.sql`true` }: Listing,
  query: z.output<typeof ListQuery>,
): Promise<Page<Row & Position>> {
  await checkScope(query);
  const [time, id] = query.cursor?.split("_") ?? [];
  const at = new Date(Number(time));
  const after = id ? Prisma.sql`at <= ${at} AND (at, id::text) < (${at}, ${id})` : Prisma.sql`true`;
  const rows = await db().$queryRaw<(Row & Position)[]>`
    SELECT id::text, at, pipeline, ${columns},
           EXISTS (SELECT FROM pipelines p WHERE p.name = source.pipeline AND p.sample) AS sample
    FROM ${source} source
    WHERE ${inScope(query)} AND ${where} AND ${after}
    ORDER BY at DESC, id::text DESC LIMIT ${query.limit + 1}`;
  return toPage(rows, query.limit, (row) => `${row.at.getTime()}_${row.id}`);
}

async function listRateRows<View extends { at: string }>(
  listing: Listing,
  query: z.output<typeof RateRowsQuery>,
) {
  const where = query.passed === undefined ? undefined : Prisma.sql`passed = ${query.passed}`;
  const { items, next } = await list<Omit<View, "at">>({ ...listing, where }, query);
  return { items: items.map((row) => ({ ...row, at: row.at.toISOString() })), next };
}

export function listFirstAudits(query: z.output<typeof RateRowsQuery>): Promise<Page<FirstAuditView>> {
  const columns = Prisma.sql`key, publish_id AS "publishId",
    CASE WHEN passed THEN 'passed' WHEN waived THEN 'waived' ELSE 'blocked' END AS outcome`;
  return listRateRows<FirstAuditView>({ source: FIRST_AUDITS, columns }, query);
}

export function listCountedResults(query: z.output<typeof RateRowsQuery>): Promise<Page<CountedResultView>> {
  const columns = Prisma.sql`publish_id AS "publishId", table_name AS "table", name, status::text,
    failed_rows::float8 AS "failedRows"`;
  return listRateRows<CountedResultView>({ source: COUNTED_RESULTS, columns }, query);
}

/** An ended incident is placed in time by its end, as in MTTR, and an open one by its start. */
export async function listIncidents(query: z.output<typeof IncidentsQuery>): Promise<Page<IncidentView>> {
  const sources = {
    open: OPEN_INCIDENTS,
    ended: ENDED_INCIDENTS,
    any: Prisma.sql`(${OPEN_INCIDENTS} UNION ALL ${ENDED_INCIDENTS})`,
  };
  const columns = Prisma.sql`kind::text, dataset, cause, checks, seconds,
    opened_at AS "openedAt", ended_at AS "endedAt",
    opened_by_publish_id AS "openedByPublishId", ended_by_publish_id AS "endedByPublishId"`;
  type Row = Omit<IncidentView, "openedAt" | "endedAt"> & { openedAt: Date; endedAt: Date | null };
  const { items, next } = await list<Row>({ source: sources[query.state ?? "any"], columns }, query);
  return {
    items: items.map((row) => ({
      ...row,
      openedAt: row.openedAt.toISOString(),
      endedAt: row.endedAt?.toISOString() ?? null,
    })),
    next,
  };
}
