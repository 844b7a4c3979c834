import { Prisma } from "@/lib/generated/prisma/client";

// What each metric counts is said once, here. A figure and the rows behind it both read from these,
// so they cannot disagree. Each has `at` and `pipeline`.

/** For each key, the first audit that the gate gave a verdict on, whichever attempt that was. */
export const FIRST_AUDITS = Prisma.sql`(
  SELECT a.id, a.finished_at AS at, p.pipeline, p.key, p.id AS publish_id, a.waived,
         a.passed AND NOT a.waived AS passed
  FROM audits a JOIN publishes p ON p.id = a.publish_id
  WHERE a.kind = 'verified' AND a.passed IS NOT NULL AND p.origin <> 'adoption'
    AND NOT EXISTS (
      SELECT FROM publishes attempt JOIN audits earlier ON earlier.publish_id = attempt.id
      WHERE attempt.pipeline = p.pipeline AND attempt.key = p.key
        AND earlier.kind = 'verified' AND earlier.passed IS NOT NULL
        AND (earlier.finished_at, earlier.id) < (a.finished_at, a.id))
)`;

export const COUNTED_RESULTS = Prisma.sql`(
  SELECT r.id, r.at, a.pipeline, a.publish_id, r.table_name, r.name, r.status, r.failed_rows,
         r.status = 'pass' AS passed
  FROM results r JOIN audits a ON a.id = r.audit_id
  WHERE r.counted AND r.status IN ('pass', 'warn', 'fail', 'error')
    AND NOT EXISTS (SELECT FROM publishes p WHERE p.id = a.publish_id AND p.origin = 'adoption')
)`;

const entry = (kind: string, order: string) =>
  Prisma.raw(`LATERAL (SELECT * FROM incident_entries WHERE incident_id = i.id AND kind = '${kind}'
    ORDER BY at ${order}, id ${order} LIMIT 1)`);

/** Incidents with what people have entered. `seconds` is the length of one that ended, else its age. */
const INCIDENTS = Prisma.sql`(
  SELECT i.*, greatest(extract(epoch FROM coalesce(ended_at, now()) - opened_at), 0)::float8 AS seconds,
         acknowledged.at AS acknowledged_at, acknowledged.actor_name AS acknowledged_by,
         assigned.assignee_id, assigned.text AS assignee_name, diagnosed.text AS root_cause
  FROM incidents i
  LEFT JOIN ${entry("acknowledge", "ASC")} acknowledged ON true
  LEFT JOIN ${entry("assign", "DESC")} assigned ON true
  LEFT JOIN ${entry("root_cause", "DESC")} diagnosed ON true
) incident`;

export const ALL_INCIDENTS = Prisma.sql`(SELECT *, coalesce(ended_at, opened_at) AS at FROM ${INCIDENTS})`;
export const OPEN_INCIDENTS = Prisma.sql`(SELECT *, opened_at AS at FROM ${INCIDENTS} WHERE ended_at IS NULL)`;

/** Those that ended in a recovery, which MTTR is the mean of. */
export const ENDED_INCIDENTS = Prisma.sql`(
  SELECT *, ended_at AS at FROM ${INCIDENTS} WHERE ended_at IS NOT NULL AND NOT closed
)`;
export const CLOSED_INCIDENTS = Prisma.sql`(SELECT *, ended_at AS at FROM ${INCIDENTS} WHERE closed)`;

export const ACKNOWLEDGED_INCIDENTS = Prisma.sql`(
  SELECT *, acknowledged_at AS at, greatest(extract(epoch FROM acknowledged_at - opened_at), 0)::float8 AS waited
  FROM ${INCIDENTS} WHERE acknowledged_at IS NOT NULL
)`;
