import { Prisma } from "@/lib/generated/prisma/client";
import type { State } from "@/lib/model/publishes/states";
import { db } from "@/lib/platform/db/client";

const BATCH = 200;

/** Someone may yet have to decide on a publish in one of these. */
const UNDECIDED: State[] = ["writing", "auditing", "blocked", "pending", "stale", "publishing", "unknown"];

/** The sample pipelines' times are made up, and they are there to be looked at. */
const UNDER_REVIEW = Prisma.sql`
  SELECT id FROM publishes WHERE state = ANY(${UNDECIDED}::text[]::publish_state[])
  UNION ALL SELECT id FROM publishes WHERE state = 'failed' AND released_at IS NULL
  UNION ALL SELECT opened_by_publish_id FROM incidents WHERE ended_at IS NULL AND opened_by_publish_id IS NOT NULL
  UNION ALL SELECT id FROM publishes WHERE pipeline IN (SELECT name FROM pipelines WHERE sample)`;

// A result's own time may be a tool's word. Its audit's start is ours.
const clearResults = (before: Date): Promise<number> => db().$executeRaw`
  UPDATE results SET sample = NULL, sample_expired = true WHERE id IN (
    SELECT results.id FROM results JOIN audits ON audits.id = audit_id
    WHERE sample IS NOT NULL AND started_at < ${before} AND (publish_id IS NULL OR publish_id NOT IN (${UNDER_REVIEW}))
    LIMIT ${BATCH}::int FOR UPDATE OF results SKIP LOCKED)`;

const clearDiffs = (before: Date): Promise<number> => db().$executeRaw`
  UPDATE table_diffs SET result = result || '{"samples": null}', samples_expired = true WHERE id IN (
    SELECT id FROM table_diffs
    WHERE result->'samples' <> 'null' AND finished_at < ${before} AND publish_id NOT IN (${UNDER_REVIEW})
    LIMIT ${BATCH}::int FOR UPDATE SKIP LOCKED)`;

/** Removes the rows that results and diffs took before a time. Their counts stay. It pauses after each batch. */
export async function* expireSamples(before: Date): AsyncGenerator<void> {
  for (const clear of [clearResults, clearDiffs]) while ((await clear(before)) > 0) yield;
}
