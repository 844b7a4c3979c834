import type pg from "pg";

export const HEARTBEAT_MS = 1000;
const SILENCE = "6 seconds";

/**
 * Says that these job pools are alive, and frees the jobs of those that have gone silent. The queue
 * alone would keep a killed worker's jobs locked for hours.
 *
 * A pool that was only stalled goes on beside the one that took over, so every job is safe to run twice.
 */
export async function beat(pool: pg.Pool, poolIds: readonly string[]): Promise<void> {
  await pool.query(
    `INSERT INTO workers (id, seen_at) SELECT unnest($1::text[]), now()
     ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`,
    [poolIds],
  );
  // After a database restart everyone has been silent, so give them time to speak first.
  await pool.query(
    `WITH forgotten AS (DELETE FROM workers WHERE seen_at < now() - interval '1 hour')
     SELECT graphile_worker.force_unlock_workers(array_agg(DISTINCT job.locked_by))
     FROM graphile_worker.jobs job
     LEFT JOIN workers ON workers.id = job.locked_by
     WHERE greatest(job.locked_at, workers.seen_at, pg_postmaster_start_time()) < now() - $1::interval
       AND job.locked_by IS NOT NULL
     HAVING count(*) > 0`,
    [SILENCE],
  );
}
