import { Prisma } from "@/lib/generated/prisma/client";

// What each metric counts is said once, here. A figure and the rows behind it both read from these,
// so they cannot disagree. Each has `at` and `pipeline`, and none holds a dry run.

/** For each key, the first audit that the gate gave a verdict on, whichever attempt that was. */
export const FIRST_AUDITS = Prisma.sql`(SELECT * FROM first_audits WHERE NOT adopted)`;

/** A check is known by its pipeline, table and name. Where there is no pipeline, the namespace stands in. */
const resultsExcept = (publishes: Prisma.Sql, audits = Prisma.sql`audits`) => Prisma.sql`(
  SELECT r.id, r.at, a.pipeline, CASE WHEN a.pipeline IS NULL THEN a.dataset_namespace END AS namespace,
         r.table_name, r.name, a.publish_id, a.kind, a.format, r.status, r.status = 'pass' AS passed,
         r.counted, r.blocking, r.type, r.failed_rows, r.total_rows, r.value, r.message
  FROM results r JOIN ${audits} a ON a.id = r.audit_id
  WHERE NOT EXISTS (SELECT FROM publishes p WHERE p.id = a.publish_id AND (${publishes}))
)`;

export const RESULTS = resultsExcept(Prisma.sql`p.dry_run`);

const countedResults = (audits?: Prisma.Sql) => Prisma.sql`(
  SELECT * FROM ${resultsExcept(Prisma.sql`p.dry_run OR p.origin = 'adoption'`, audits)} result
  WHERE counted AND status IN ('pass', 'warn', 'fail', 'error')
)`;

/** The database's `tally_results` must count the same ones, which a test holds it to. */
export const COUNTED_RESULTS = countedResults();

/** Those that did not pass. They are few, so each looks up its audit, where the planner would read every audit. */
export const UNPASSED_RESULTS = Prisma.sql`(
  SELECT * FROM ${countedResults(Prisma.sql`LATERAL (SELECT * FROM audits WHERE id = r.audit_id OFFSET 0)`)} result
  WHERE status IN ('warn', 'fail', 'error')
)`;

/** Whether a result, as `source`, blocked its publish and a person waived it. */
export const IS_WAIVED = Prisma.sql`(blocking AND status NOT IN ('pass', 'warn') AND EXISTS (
  SELECT FROM waivers w WHERE w.publish_id = source.publish_id AND w.check_name = source.name
    AND w.table_name IS NOT DISTINCT FROM source.table_name))`;

const between = (from: string, to: string) => Prisma.raw(`date_part('epoch', ${to} - ${from})`);

/** Publishes that went live. The audit ends at the gate's first verdict: what follows is a wait for a person. */
export const PUBLISHED = Prisma.sql`(
  SELECT id, published_at AS at, pipeline, key, ${between("created_at", "published_at")} AS seconds,
         ${between("created_at", "submitted_at")} AS write, ${between("submitted_at", "judged_at")} AS audit,
         ${between("judged_at", "approved_at")} AS wait, ${between("approved_at", "published_at")} AS apply
  FROM publishes p, LATERAL (
    -- OFFSET 0 makes this one look-up, or none where the time is not asked for.
    SELECT coalesce((
      SELECT finished_at FROM audits WHERE publish_id = p.id AND kind = 'verified' AND passed IS NOT NULL
      ORDER BY finished_at LIMIT 1), p.audited_at) AS judged_at OFFSET 0) verdict
  WHERE published_at IS NOT NULL AND origin <> 'adoption'
)`;

export const EXPOSURES = Prisma.sql`(
  SELECT id, rolled_back_at AS at, pipeline, key, published_at,
         ${between("published_at", "rolled_back_at")} AS seconds
  FROM publishes WHERE rolled_back_at IS NOT NULL AND published_at IS NOT NULL
)`;

/**
 * Loads that were found to be bad, at the time when that was found. One that was `stopped` never went live. Where
 * there is no gate, each observed incident is a load that got through.
 */
export const BAD_LOADS = Prisma.sql`(
  SELECT id, audited_at AS at, pipeline, key AS name, true AS stopped,
         CASE WHEN blocked THEN 'blocked' ELSE 'rejected' END AS outcome
  FROM publishes p, LATERAL (
    -- For an EXISTS, the planner would read every audit there has ever been.
    SELECT state = 'blocked' OR (SELECT count(*) > 0 FROM audits WHERE publish_id = p.id AND NOT passed) AS blocked) gate
  WHERE published_at IS NULL AND audited_at IS NOT NULL AND origin <> 'adoption' AND NOT dry_run
    AND (state = 'rejected' OR (blocked AND state NOT IN ('auditing', 'pending', 'publishing', 'unknown')))
  UNION ALL
  SELECT id, at, pipeline, key, false, 'rolled_back' FROM ${EXPOSURES} exposure
  UNION ALL
  SELECT p.id, a.finished_at, p.pipeline, p.key, false, 'failed_live'
  FROM audits a JOIN publishes p ON p.id = a.publish_id
  WHERE a.kind = 'after_publish' AND p.rolled_back_at IS NULL
    AND EXISTS (SELECT FROM results WHERE audit_id = a.id AND blocking AND status IN ('fail', 'error'))
  UNION ALL
  SELECT id, opened_at, pipeline, dataset, false, 'observed' FROM incidents WHERE kind = 'observed' AND NOT closed
)`;

/** `seconds` is the length of an incident that ended, else its age. */
const INCIDENTS = Prisma.sql`(
  SELECT *, greatest(${between("opened_at", "coalesce(ended_at, now())")}, 0) AS seconds FROM incidents
) incident`;

export const ALL_INCIDENTS = Prisma.sql`(SELECT *, coalesce(ended_at, opened_at) AS at FROM ${INCIDENTS})`;
export const OPEN_INCIDENTS = Prisma.sql`(SELECT *, opened_at AS at FROM ${INCIDENTS} WHERE ended_at IS NULL)`;

/** Those that ended in a recovery, which MTTR is the mean of. */
export const ENDED_INCIDENTS = Prisma.sql`(
  SELECT *, ended_at AS at FROM ${INCIDENTS} WHERE ended_at IS NOT NULL AND NOT closed
)`;
export const CLOSED_INCIDENTS = Prisma.sql`(SELECT *, ended_at AS at FROM ${INCIDENTS} WHERE closed)`;

/** It starts from the entries, so that a window of time finds them by an index. Only an incident's first counts. */
export const ACKNOWLEDGED_INCIDENTS = Prisma.sql`(
  SELECT incident.*, entry.at, greatest(${between("opened_at", "entry.at")}, 0) AS waited
  FROM incident_entries entry JOIN ${INCIDENTS} ON incident.id = entry.incident_id
  WHERE entry.kind = 'acknowledge' AND entry.id = (
    SELECT id FROM incident_entries WHERE incident_id = entry.incident_id AND kind = 'acknowledge' ORDER BY at, id LIMIT 1)
)`;
