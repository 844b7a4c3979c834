import type { Stats } from "@/lib/model/lineage/nodes";
import { db } from "@/lib/platform/db/client";

/** One statement, so that the counts are of one moment. What is only mentioned does not count. */
export async function readStats(): Promise<Stats> {
  const [stats] = await db().$queryRaw<[Stats]>`
    SELECT (totals.events + pending)::float8 AS events, pending::float8 AS "pendingEvents",
      (SELECT count(*) FROM lineage_events WHERE fault IS NOT NULL)::float8 AS "setAsideEvents",
      totals.runs::float8, jobs::float8, datasets::float8
    FROM lineage_totals totals, (SELECT coalesce(sum(events), 0) AS pending FROM lineage_pending) queue, (
      SELECT count(*) FILTER (WHERE type = 'job') AS jobs,
        count(DISTINCT canonical_id) FILTER (WHERE type = 'dataset') AS datasets
      FROM lineage_nodes WHERE standing > 0) nodes`;
  return stats;
}
