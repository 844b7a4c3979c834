import { db } from "@/lib/platform/db";
import type { Stats } from "./views";

/** One statement, so that the counts are of one moment. What is only mentioned does not count. */
export async function readStats(): Promise<Stats> {
  const [stats] = await db().$queryRaw<[Stats]>`
    SELECT (SELECT count(*) FROM lineage_events)::float8 AS events,
      (SELECT coalesce(sum(events), 0) FROM lineage_pending)::float8 AS "pendingEvents",
      (SELECT count(*) FROM lineage_events WHERE fault IS NOT NULL)::float8 AS "setAsideEvents",
      (SELECT count(*) FROM lineage_runs WHERE reported)::float8 AS runs,
      count(*) FILTER (WHERE type = 'job')::float8 AS jobs,
      count(DISTINCT canonical_id) FILTER (WHERE type = 'dataset')::float8 AS datasets
    FROM lineage_nodes WHERE standing > 0`;
  return stats;
}
