import { Prisma } from "@/lib/generated/prisma/client";
import { groupBy } from "@/lib/model/common/group-by";
import type { Figures } from "@/lib/model/reliability/metrics";
import { db } from "@/lib/platform/db/client";
import type { PeriodicTask } from "@/lib/platform/jobs/jobs";
import type { Defined } from "./defined";
import { momentsSql } from "./scope";

/** What one pipeline had left in its store at a moment. The unowned branches are the whole store's. */
export type Leftovers = { pipeline: string; store: string; pastRetention: number; unownedBranches: number };

type Count = { of: "pipeline" | "store"; name: string; moment: number; count: number };

/** For each of the moments, which come in order: the leftovers of the pipelines that had a store by then. */
export async function leftoversAt(pipelines: Defined[], moments: Date[], now: Date): Promise<Leftovers[][]> {
  const times = moments.map((time) => time.toISOString());
  const momentsBefore = (time: string) =>
    Prisma.sql`width_bucket(${Prisma.raw(time)} - interval '1 microsecond', ${times}::timestamptz[])`;
  const rows = await db().$queryRaw<Count[]>`
    WITH ${momentsSql(moments)}
    SELECT * FROM (
      SELECT 'pipeline' AS of, pipeline AS name, moment, count(*)::int FROM (
        SELECT pipeline, generate_series(${momentsBefore("released_at")}, ${momentsBefore("coalesce(removed_at, 'infinity')")} - 1)
        FROM publishes
        WHERE released_at IS NOT NULL AND NOT dry_run AND (removed_at IS NULL OR removed_at > ${moments[0]})
      ) lingering (pipeline, moment)
      GROUP BY 2, 3
      UNION ALL
      SELECT 'store', s.name, moment, CASE WHEN time = ${now}
        THEN (SELECT count(*)::int FROM unowned_branches WHERE store = s.name)
        ELSE (SELECT count FROM unowned_branch_counts WHERE store = s.name AND at <= time ORDER BY at DESC LIMIT 1) END
      FROM stores s, moments) counted
    WHERE count > 0`;
  const countsAt = groupBy(rows, ({ moment }) => moment);
  return moments.map((time, moment) => {
    const counts = { pipeline: new Map<string, number>(), store: new Map<string, number>() };
    for (const { of, name, count } of countsAt.get(moment) ?? []) counts[of].set(name, count);
    return pipelines.flatMap(({ name, storeName: store, createdAt }) =>
      store && createdAt <= time
        ? {
            pipeline: name,
            store,
            pastRetention: counts.pipeline.get(name) ?? 0,
            unownedBranches: counts.store.get(store) ?? 0,
          }
        : [],
    );
  });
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
