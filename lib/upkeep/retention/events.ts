import { withProjectionLock } from "@/lib/lineage/projection/project";
import { db, type Tx } from "@/lib/platform/db/client";

const BATCH_CHUNKS = 1000;
const BATCH_EVENTS = 3000;

/**
 * The oldest chunks, up to the first that is young or still waits for the projection. What is left of an earlier
 * chunk was set aside, and is due once a rebuild has projected it.
 */
async function dueChunks(tx: Tx, before: Date): Promise<bigint[]> {
  const chunks = await tx.$queryRaw<{ id: bigint; old: boolean }[]>`
    SELECT id, received_at < ${before} AS old FROM lineage_chunks chunk
    WHERE id < coalesce((SELECT min(chunk_id) FROM lineage_pending), id + 1)
      AND (id > (SELECT expired_chunk FROM lineage_totals)
        OR (SELECT true FROM lineage_events WHERE chunk_id = chunk.id AND fault IS NULL LIMIT 1))
    ORDER BY id LIMIT ${BATCH_CHUNKS}::int`;
  const young = chunks.findIndex(({ old }) => !old);
  return (young < 0 ? chunks : chunks.slice(0, young)).map(({ id }) => id);
}

/** As many of these as make one batch. A chunk is never split. */
async function oneBatchOf(tx: Tx, chunks: bigint[]): Promise<bigint[]> {
  const [full] = await tx.$queryRaw<{ id: bigint }[]>`
    SELECT chunk_id AS id FROM lineage_events WHERE chunk_id BETWEEN ${chunks[0]} AND ${chunks.at(-1)} AND fault IS NULL
    ORDER BY chunk_id OFFSET ${BATCH_EVENTS}::int LIMIT 1`;
  return full ? chunks.filter((id) => id <= full.id) : chunks;
}

async function expireBatch(tx: Tx, before: Date): Promise<void> {
  // Asked again under the lock: another replica may have taken them, or a rebuild have queued them.
  const due = await dueChunks(tx, before);
  if (due.length === 0) return;
  const ids = await oneBatchOf(tx, due);
  await tx.$executeRaw`
    WITH chunks AS (SELECT id, received_at FROM lineage_chunks WHERE id = ANY(${ids}::bigint[])),
    gone AS (DELETE FROM lineage_events WHERE chunk_id = ANY(${ids}::bigint[]) AND fault IS NULL RETURNING chunk_id, run_id),
    aging AS (
      INSERT INTO lineage_aging_runs AS old
      SELECT run_id, max(received_at) FROM gone JOIN chunks ON id = chunk_id WHERE run_id IS NOT NULL GROUP BY 1
      ON CONFLICT (run_id) DO UPDATE SET counted_from = greatest(old.counted_from, excluded.counted_from))
    UPDATE lineage_totals SET expired_chunk = greatest(expired_chunk, ${ids.at(-1)}::bigint),
      expired_until = greatest(expired_until, (SELECT max(received_at) FROM chunks))`;
  await tx.$executeRaw`
    DELETE FROM lineage_chunks WHERE id = ANY(${ids}::bigint[])
      AND id NOT IN (SELECT chunk_id FROM lineage_events WHERE chunk_id = ANY(${ids}::bigint[]) AND fault IS NOT NULL)`;
}

/** Removes the events that arrived before a time and are in the graph. It pauses after each batch. */
export async function* expireEvents(before: Date): AsyncGenerator<void> {
  while ((await dueChunks(db(), before)).length > 0) {
    yield await withProjectionLock((tx) => expireBatch(tx, before));
  }
}
