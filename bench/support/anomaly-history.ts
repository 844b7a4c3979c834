import assert from "node:assert/strict";
import { PrismaPg } from "@prisma/adapter-pg";
import { DAYS_REMEMBERED } from "@/lib/audits/checks/anomaly/band";
import { historyBefore } from "@/lib/audits/checks/anomaly/history";
import { PrismaClient } from "@/lib/generated/prisma/client";
import type { Series } from "@/lib/model/audits/series";
import { migrate } from "@/lib/platform/db/migrate";
import { createDatabase, sql } from "@/lib/testing/postgres";
import { type Figure, inTurns, median, ms, timed } from "./figures";
import { count } from "./scale";

const ROUNDS = 9;
/** Both are longer than a check remembers. */
const [SHORT, LONG] = [180, 1800];
const YOUNG_DAYS = 10;

const ROWS: Series = { metric: "row_count", column: null, where: null };
const OLD: Series = { metric: "null_rate", column: "email", where: null };
const YOUNG: Series = { metric: "distinct_count", column: "email", where: null };

/** An hourly pipeline with three anomaly checks, of which one was added lately. */
const hourly = (days: number): string => `
  INSERT INTO pipelines (name, tags, definition, revision, updated_at) VALUES ('hourly', '{}', '{}', 1, now());
  INSERT INTO publishes (id, pipeline, key, attempt, state, store, target, branch, base, revision, opened_by, audit_id, submitted_at)
  SELECT ago, 'hourly', ago, 1, 'published', 'lake', 'shop', ago, 0, 1, 'etl', ago, now() - ago * interval '1 hour'
  FROM generate_series(${days * 24}, 0, -1) ago;
  INSERT INTO publish_tables (publish_id, name, load, rows_after, columns_after) SELECT id, 'orders', 'swap', id::int, '[]' FROM publishes;
  INSERT INTO audits (id, pipeline, publish_id, kind) SELECT id, pipeline, id, 'verified' FROM publishes;
  ANALYZE;
  INSERT INTO results (audit_id, name, table_name, type, status, blocking, value, anomaly, at)
  SELECT id, series->>'metric', 'orders', 'anomaly', 'pass', true, id::int, jsonb_build_object('series', series), submitted_at
  FROM publishes JOIN (VALUES ('${JSON.stringify(OLD)}'::jsonb, ${days}), ('${JSON.stringify(YOUNG)}', ${YOUNG_DAYS})) checks (series, days)
    ON id::int <= days * 24`;

async function pastOf(days: number) {
  const database = await createDatabase();
  await migrate(database.url);
  await sql(database.url, hourly(days));
  await sql(database.url, "VACUUM ANALYZE");
  const client = new PrismaClient({
    adapter: new PrismaPg({ connectionString: database.url, options: "-c jit=off -c timezone=UTC" }),
  });
  const history = historyBefore(client, await client.publish.findUniqueOrThrow({ where: { id: "0" } }));
  const read = async (): Promise<void> => {
    for (const series of [ROWS, OLD, YOUNG]) {
      const length = series === YOUNG ? YOUNG_DAYS : DAYS_REMEMBERED;
      // Each value is its own age in hours.
      const expected = Array.from({ length }, (_, at) => ({
        daysAgo: length - at,
        value: (length - at) * 24,
      }));
      assert.deepEqual(await history("orders", series), expected);
    }
  };
  return { read: () => timed(read), drop: () => client.$disconnect().then(database.drop) };
}

/** What an audit reads to judge its anomaly checks. No route does only that, so it is called directly. */
export async function anomalyHistory(): Promise<Figure[]> {
  const [short, long] = await Promise.all([pastOf(SHORT), pastOf(LONG)]);
  try {
    const times = await inTurns(ROUNDS, { short: short.read, long: long.read });
    return [
      {
        work: `anomaly history, with ${count(LONG * 24)} hourly publishes: against a tenth`,
        measured: `${ms(median(times.long))}, ${ms(median(times.short))}`,
        value: median(times.long) / median(times.short),
        target: { most: 2 },
      },
    ];
  } finally {
    await Promise.all([short.drop(), long.drop()]);
  }
}
