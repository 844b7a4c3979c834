import assert from "node:assert/strict";
import type { ReliabilityView } from "@/lib/reliability/views";
import { sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { type Benchmark, type Figure, inTurns, median, ms, timed } from "./support/figures";

const [PIPELINES, DAYS, CHECKS] = [100, 400, 25];
const WINDOW_DAYS = 30;

/** A publish a day for each pipeline, written as rows: a million results would take hours through the gate. */
const HISTORY = `
  INSERT INTO stores (name, kind, settings, encrypted, updated_at) VALUES ('lake', 'external', '{}', '', now());
  INSERT INTO pipelines (name, store, target, owner, tier, tags, definition, revision, created_at, updated_at)
  SELECT 'p' || n, 'lake', 'p' || n, 'team' || n % 10, n % 3, ARRAY['tag' || n % 5],
         jsonb_build_object('name', 'p' || n, 'freshness', '26h'), 1, now() - interval '${DAYS} days', now()
  FROM generate_series(1, ${PIPELINES}) n;
  INSERT INTO publishes (id, pipeline, key, attempt, state, store, target, branch, base, revision, opened_by, audit_id,
                         live_seq, created_at, submitted_at, audited_at, approved_at, published_at, released_at, removed_at)
  SELECT name || '_' || day, name, day, 1, 'published', 'lake', name, name || day, 0, 1, 'etl', name || '_' || day,
         day, at, at, at, at, at, at, at
  FROM generate_series(1, ${DAYS}) day, pipelines,
       LATERAL (SELECT now() - (${DAYS} - day + 0.5) * interval '24 hours' AS at) time
  ORDER BY day;
  INSERT INTO audits (id, pipeline, publish_id, kind, passed, finished_at)
  SELECT id, pipeline, id, 'verified', true, audited_at FROM publishes ORDER BY seq;
  INSERT INTO results (audit_id, name, table_name, type, status, blocking, at)
  SELECT id, 'check' || n, pipeline || '_table' || n % 5, 'not_null',
         CASE WHEN hashtext(id || n) % 100 = 0 THEN 'warn' ELSE 'pass' END::result_status, false, finished_at
  FROM audits, generate_series(1, ${CHECKS}) n ORDER BY finished_at, id`;

const PLAIN_SCAN = "SELECT status, count(*) FROM results JOIN audits ON audits.id = audit_id GROUP BY 1";

export const reliability: Benchmark = async () => {
  const { api, databaseUrl, stop } = await spawnTidegate();
  try {
    await sql(databaseUrl, HISTORY);
    await sql(databaseUrl, "VACUUM ANALYZE");
    const window = `from=${new Date(Date.now() - WINDOW_DAYS * 86_400_000).toISOString()}`;
    const { checkPassRate } = await api.get<ReliabilityView>(`/reliability?${window}`);
    assert.equal(checkPassRate.total, PIPELINES * WINDOW_DAYS * CHECKS);

    const figures: Figure[] = [];
    for (const [work, path] of [
      ["a month's figures", `/reliability?${window}`],
      ["by day", `/reliability/days?${window}`],
      ["by tag", `/reliability/groups?by=tag&${window}`],
      ["the calendar", `/reliability/calendar?${window}`],
      ["checks that need care", `/reliability/checks?${window}`],
      ["a page of results", `/reliability/results?${window}`],
      ["one check's history", "/reliability/checks/history?pipeline=p7&table=p7_table3&name=check3"],
      ["what is late", "/reliability/freshness"],
    ] as const) {
      const times = await inTurns(3, {
        ours: () => timed(() => api.get(path)),
        scan: () => timed(() => sql(databaseUrl, PLAIN_SCAN)),
      });
      const [ours, scan] = [median(times.ours), median(times.scan)];
      figures.push({
        work: `A million results: ${work}`,
        measured: `${ms(ours)}, against ${ms(scan)} to count them all`,
        value: ours / scan,
      });
    }
    return figures;
  } finally {
    await stop();
  }
};
