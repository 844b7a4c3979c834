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

export const ENDED_INCIDENTS = Prisma.sql`(
  SELECT *, ended_at AS at, extract(epoch FROM ended_at - opened_at)::float8 AS seconds
  FROM incidents WHERE ended_at IS NOT NULL
)`;

export const OPEN_INCIDENTS = Prisma.sql`(
  SELECT *, opened_at AS at, greatest(extract(epoch FROM now() - opened_at), 0)::float8 AS seconds
  FROM incidents WHERE ended_at IS NULL
)`;
