import type { Pipeline } from "@/lib/generated/prisma/client";
import type { Figures } from "@/lib/model/reliability/metrics";
import { db } from "@/lib/platform/db/client";
import type { PeriodicTask } from "@/lib/platform/jobs/jobs";

/** What one pipeline had left in its store at a moment. The unowned branches are the whole store's. */
export type Leftovers = { pipeline: string; store: string; pastRetention: number; unownedBranches: number };

/** For each moment, the leftovers of the pipelines that had a store by then. */
export async function leftoversAt(pipelines: Pipeline[], moments: Date[], now: Date): Promise<Leftovers[][]> {
  const rows = await db().$queryRaw<(Leftovers & { moment: number })[]>`
    WITH moments AS (
      SELECT time, number::int - 1 AS moment
      FROM unnest(${moments.map((time) => time.toISOString())}::timestamptz[]) WITH ORDINALITY AS given (time, number)),
    overdue AS (
      SELECT pipeline, moment, count(*)::int
      FROM publishes JOIN moments ON released_at <= time AND coalesce(removed_at > time, true)
      WHERE released_at IS NOT NULL AND NOT dry_run AND (removed_at IS NULL OR removed_at > ${moments[0]})
      GROUP BY 1, 2),
    unowned AS MATERIALIZED (
      SELECT s.name AS store, moment, time, CASE WHEN time = ${now}
        THEN (SELECT count(*)::int FROM unowned_branches WHERE store = s.name)
        ELSE (SELECT count FROM unowned_branch_counts WHERE store = s.name AND at <= time ORDER BY at DESC LIMIT 1) END AS count
      FROM stores s, moments)
    SELECT p.name AS pipeline, p.store, unowned.moment,
           coalesce(overdue.count, 0) AS "pastRetention", coalesce(unowned.count, 0) AS "unownedBranches"
    FROM pipelines p JOIN unowned ON unowned.store = p.store AND p.created_at <= time
    LEFT JOIN overdue ON overdue.pipeline = p.name AND overdue.moment = unowned.moment
    WHERE p.name = ANY(${pipelines.map(({ name }) => name)}::text[])`;
  const leftovers = moments.map((): Leftovers[] => []);
  for (const row of rows) leftovers[row.moment]?.push(row);
  return leftovers;
}

export function measureHygiene(leftovers: Leftovers[]): Figures["hygiene"] {
  if (leftovers.length === 0) return null;
  const ofStore = new Map(leftovers.map(({ store, unownedBranches }) => [store, unownedBranches]));
  return {
    pastRetention: leftovers.reduce((sum, { pastRetention }) => sum + pastRetention, 0),
    unownedBranches: [...ofStore.values()].reduce((sum, count) => sum + count, 0),
  };
}

/** An unowned branch leaves no record once it is gone, so each change in their number is noted. */
export const countUnownedBranches: PeriodicTask = {
  name: "count unowned branches",
  everyMs: 60_000,
  run: () => db().$executeRaw`
    INSERT INTO unowned_branch_counts (store, at, count)
    SELECT name, now(), present.count
    FROM stores, LATERAL (SELECT count(*) FROM unowned_branches WHERE store = stores.name) present
    WHERE present.count <> coalesce(
      (SELECT count FROM unowned_branch_counts WHERE store = stores.name ORDER BY at DESC LIMIT 1), 0)
    ON CONFLICT DO NOTHING`,
};
