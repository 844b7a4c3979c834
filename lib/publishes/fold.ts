import { Prisma } from "@/lib/generated/prisma/client";
import { db } from "@/lib/platform/db";
import type { PublishQuery } from "./requests";
import type { PublishSummary } from "./views";

const SHORTEST_RUN = 5;
/** An hourly or daily pipeline's publishes each stay on a line of their own. */
const LONGEST_PAUSE = "20 minutes";

type Line = { id: string; count: number | null; since: Date; first: bigint; seq: bigint };

/**
 * The ids on one page of a list, in which the newest of a pipeline's run of routine publishes stands
 * for the rest. A routine one went live by policy, with no warning and no failed check afterwards.
 */
export async function foldRoutine(query: PublishQuery): Promise<Map<string, PublishSummary["folded"]>> {
  const { pipeline = null, state = null, cursor = null, order, limit } = query;
  const [beyond, direction] = order === "oldest" ? [">", "ASC"] : ["<", "DESC"];
  const lines = await db().$queryRaw<Line[]>`
    WITH marked AS (
      SELECT id, seq, pipeline, state_at,
             state = 'published' AND origin = 'pipeline'
             AND NOT EXISTS (SELECT FROM approvals WHERE publish_id = publishes.id)
             AND NOT EXISTS (SELECT FROM results JOIN audits ON audits.id = audit_id
                            WHERE status IN ('warn', 'fail', 'error') AND publish_id = publishes.id) AS is_routine
      FROM publishes
      WHERE NOT dry_run AND (${pipeline}::text IS NULL OR pipeline = ${pipeline})
        AND (${state}::text[] IS NULL OR state::text = ANY(${state}::text[]))
    ), linked AS (
      SELECT *, is_routine AND lag(is_routine) OVER own
                AND state_at - lag(state_at) OVER own < ${LONGEST_PAUSE}::interval AS follows
      FROM marked WINDOW own AS (PARTITION BY pipeline ORDER BY seq)
    ), numbered AS (
      SELECT *, max(seq) FILTER (WHERE follows IS NOT TRUE) OVER (PARTITION BY pipeline ORDER BY seq) AS first
      FROM linked
    ), sized AS (
      SELECT *, count(*) OVER run AS size, max(seq) OVER run AS last, min(state_at) OVER run AS since
      FROM numbered WINDOW run AS (PARTITION BY first)
    )
    SELECT id, seq, first, since, CASE WHEN size >= ${SHORTEST_RUN} THEN size::int - 1 END AS count
    FROM sized
    WHERE (size < ${SHORTEST_RUN} OR seq = last)
      AND (${cursor}::bigint IS NULL OR seq ${Prisma.raw(beyond)} ${cursor}::bigint)
    ORDER BY seq ${Prisma.raw(direction)} LIMIT ${limit + 1}`;
  return new Map(
    lines.map(({ id, count, since, first, seq }) => [
      id,
      count === null ? undefined : { count, since: since.toISOString(), within: `${first}-${seq - 1n}` },
    ]),
  );
}
