import type { Sql } from "@/lib/platform/db/sql";
import { packTexts, unpackChunk } from "./log";
import type { EventText } from "./sensitive";

const PAGE_CHUNKS = 200;
const PAGE_BYTES = 2_000_000;

type Indexed = { id: string; nodeId: string; start: number; length: number };

export type LogRewrite = {
  /** A cheap test of a chunk's whole text. */
  mayChange(text: string): boolean;
  change(events: EventText[]): Promise<EventText[]>;
};

async function rewriteChunk(sql: Sql, chunkId: string, bytes: Buffer, { change }: LogRewrite): Promise<void> {
  const index = await sql.$queryRawUnsafe<Indexed[]>(
    `SELECT id::text, node_id::text AS "nodeId", start, length FROM lineage_events
     WHERE chunk_id = $1::text::bigint ORDER BY start`,
    chunkId,
  );
  const events = index.map(({ nodeId, start, length }) => ({
    nodeId,
    text: bytes.toString("utf8", start, start + length),
  }));
  // A chunk may also hold the text of repeats and of expired events, which nothing points to. That goes too.
  const texts = (await change(events)).map(({ text }) => text);
  const rewritten = Buffer.from(texts.join(""));
  if (rewritten.equals(bytes)) return;

  let end = 0;
  const places = texts.map((text, at) => {
    const [start, length] = [end, Buffer.byteLength(text)];
    end += length;
    return { id: index[at]?.id, start, length };
  });
  await sql.$queryRawUnsafe(
    `WITH moved AS (
       UPDATE lineage_events SET start = given.start, length = given.length
       FROM json_to_recordset($1::text::json) AS given(id uuid, start int, length int)
       WHERE lineage_events.id = given.id)
     UPDATE lineage_chunks SET body = $2::bytea WHERE id = $3::text::bigint`,
    JSON.stringify(places),
    await packTexts(rewritten),
    chunkId,
  );
}

/**
 * Rewrites the events of a bounded number of chunks after this one. Each keeps its id. Gives the last of those
 * chunks, or nothing at the end of the log.
 */
export async function rewriteLog(sql: Sql, after: string, rewrite: LogRewrite): Promise<string | undefined> {
  const chunks = await sql.$queryRawUnsafe<{ chunk: string; body: Uint8Array }[]>(
    `SELECT id::text AS chunk, body FROM (
       SELECT id, body, sum(octet_length(body)) OVER (ORDER BY id) - octet_length(body) AS before
       FROM lineage_chunks WHERE id > $1::text::bigint ORDER BY id LIMIT ${PAGE_CHUNKS}) page
     WHERE before < ${PAGE_BYTES} ORDER BY id`,
    after,
  );
  for (const { chunk, body } of chunks) {
    // Nobody can read a damaged chunk, and it must not keep the rest from being cleaned.
    const bytes = await unpackChunk(body).catch(() => undefined);
    if (bytes && rewrite.mayChange(bytes.toString())) await rewriteChunk(sql, chunk, bytes, rewrite);
  }
  return chunks.at(-1)?.chunk;
}
