import { sql } from "@/lib/testing/postgres";
import type { TidegateProcess } from "@/lib/testing/process";
import { eventSeries } from "./events";
import { Sender } from "./load";
import { projected } from "./servers";

const [PIPELINES, CHECKS] = [100, 25];
export const RESULTS_A_DAY = PIPELINES * CHECKS;

/** A publish a day for each pipeline, written as rows: a million results would take hours through the gate. */
const history = (days: number): string => `
  INSERT INTO stores (name, kind, settings, encrypted, updated_at) VALUES ('lake', 'external', '{}', '', now());
  INSERT INTO pipelines (name, store, target, owner, tier, tags, definition, revision, created_at, updated_at)
  SELECT 'p' || n, 'lake', 'p' || n, 'team' || n % 10, n % 3, ARRAY['tag' || n % 5],
         jsonb_build_object('name', 'p' || n, 'freshness', '26h'), 1, now() - interval '${days} days', now()
  FROM generate_series(1, ${PIPELINES}) n;
  INSERT INTO publishes (id, pipeline, key, attempt, state, store, target, branch, base, revision, opened_by, audit_id,
                         live_seq, created_at, submitted_at, audited_at, approved_at, published_at, released_at, removed_at)
  SELECT name || '_' || day, name, day, 1, 'published', 'lake', name, name || day, 0, 1, 'etl', name || '_' || day,
         day, at, at, at, at, at, at, at
  FROM generate_series(1, ${days}) day, pipelines,
       LATERAL (SELECT now() - (${days} - day + 0.5) * interval '24 hours' AS at) time
  ORDER BY day;
  INSERT INTO audits (id, pipeline, publish_id, kind, passed, finished_at)
  SELECT id, pipeline, id, 'verified', true, audited_at FROM publishes ORDER BY seq;
  INSERT INTO results (audit_id, name, table_name, type, status, blocking, at)
  SELECT id, 'check' || n, pipeline || '_table' || n % 5, 'not_null',
         CASE WHEN hashtext(id || n) % 100 = 0 THEN 'warn' ELSE 'pass' END::result_status, false, finished_at
  FROM audits, generate_series(1, ${CHECKS}) n ORDER BY finished_at, id`;

/** Gives a server a past of this many lineage events, and as many check results. */
export async function fillHistory(tidegate: TidegateProcess, size: number): Promise<Sender> {
  await sql(tidegate.databaseUrl, history(Math.ceil(size / RESULTS_A_DAY)));
  const sender = new Sender(tidegate.url, eventSeries());
  await sender.send(size, 64);
  await projected(tidegate);
  await sql(tidegate.databaseUrl, "VACUUM ANALYZE");
  return sender;
}

const month = (): string => `from=${new Date(Date.now() - 30 * 86_400_000).toISOString()}`;

/** What each page asks for when it opens. */
export const PAGES: Record<string, string[]> = {
  overview: [
    "/publishes/counts",
    "/publishes?state=pending,blocked",
    "/incidents?state=open",
    "/reliability/freshness",
    `/reliability?${month()}`,
    `/reliability/days?${month()}`,
  ],
  reliability: ["?", "/days?", "/groups?by=pipeline&", "/calendar?", "/checks?"].map(
    (part) => `/reliability${part}${month()}`,
  ),
  search: ["/search?q=table_7", "/search?q=field_ab", "/search?q=build"],
  lists: [
    "/pipelines",
    "/publishes?pipeline=p7&fold=true",
    "/jobs",
    "/runs?namespace=bench&job=build_0_0_0",
    `/reliability/results?${month()}`,
  ],
  "ingest inspector": ["/lineage/events", "/lineage/summary", "/stats"],
};
