import { promisify } from "node:util";
import { brotliCompress, brotliCompressSync, brotliDecompress, constants } from "node:zlib";
import type { Tx } from "@/lib/platform/db/client";
import { branchesIn } from "../events/branches";
import { hasImpossibleTime, IMPOSSIBLE_TIME } from "../events/clock";
import { type LineageEvent, readEvent } from "../events/event";
import { parseLoggedJson } from "../events/json";
import { type Name, nodeId, runKey } from "../events/names";
import { parseEvent } from "../events/parse";
import { redact } from "../events/redact";
import { rewriteEvent } from "../events/rewrite";
import { withoutSensitive } from "./sensitive";
import { topicsOf } from "./topics";

/** What the projection needs of an event. `room` is about how many bytes that takes. */
export type Parsed = { event: LineageEvent; branches: string[]; room: number };

/** An event that is fit for the log. */
export type Entry = Parsed & {
  id: string;
  text: string;
  bytes: number;
  nodeId: string;
  runId: string | undefined;
  sender: string;
  doubts: string[];
  /** The ids of the publishes and the datasets that its assertions must not reach. */
  barredFrom?: string[];
  /** Whom its assertions speak for. */
  reporters?: string[];
};

/** Throws a 400 or a 413 for text that is no event. */
export function toEntry(sent: string, sender: string): Entry {
  // The id is that of the event as it was sent, so a repeat is known whichever secrets were removed the first time.
  const parsed = parseEvent(sent);
  const text = parsed.hasSecret ? rewriteEvent(sent, redact) : sent;
  const { value, room } = text === sent ? parsed : parseEvent(text);
  const event = readEvent(value);
  const { job, run, dataset, doubts } = event;
  if (text.includes("\uFFFD"))
    doubts.push("Some bytes were not valid text, and are shown as \uFFFD. Send UTF-8.");
  if (hasImpossibleTime(event, Date.now())) doubts.unshift(IMPOSSIBLE_TIME);
  const node = job ? nodeId("job", job) : nodeId("dataset", dataset as Name);
  return {
    id: parsed.id,
    event,
    branches: branchesIn(text),
    room,
    text,
    bytes: Buffer.byteLength(text),
    nodeId: node,
    runId: run && runKey(node, run.runId),
    sender,
    doubts,
  };
}

/** The next quality saves a tenth of the room, for twice the time. */
const PACKING = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
/** Up to here, packing takes less time than waiting for another thread to get a core. */
const PACK_IN_PLACE_BYTES = 256 * 1024;

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

/**
 * One statement, so one round trip and one commit. Inserting in id order keeps two commits that share
 * events from deadlocking, and a chunk of nothing but repeats is not stored.
 */
export const APPEND = `
  WITH chunk AS (SELECT nextval('lineage_chunks_id_seq') AS id),
  fresh AS (
    INSERT INTO lineage_events (id, chunk_id, start, length, node_id, run_id, type, sender, doubts, barred_from,
      reporters)
    SELECT e.id, chunk.id, e.start, e.length, e."nodeId", e."runId", e.type, e.sender, e.doubts, e."barredFrom",
      e.reporters
    FROM chunk, json_to_recordset($1::text::json)
      AS e(id uuid, start int, length int, "nodeId" uuid, "runId" uuid, type text, sender text, doubts jsonb,
        "barredFrom" text[], reporters text[])
    ORDER BY e.id
    ON CONFLICT DO NOTHING
    RETURNING chunk_id, length),
  pending AS (
    INSERT INTO lineage_pending (chunk_id, events, bytes, names_branch, in_flood)
    SELECT chunk_id, count(*), sum(length), $4::boolean, $5::boolean FROM fresh GROUP BY chunk_id
    RETURNING chunk_id)
  INSERT INTO lineage_chunks (id, body, topics) SELECT chunk_id, $2::bytea, $3::text::int[] FROM pending
  RETURNING id::float8, received_at AS "receivedAt"`;

export type Chunk = { id: number; receivedAt: Date };

/** The values for `APPEND`. */
export async function packChunk(
  entries: readonly Entry[],
  isFlood = false,
): Promise<[index: string, body: Buffer, topics: string, namesBranch: boolean, isFlood: boolean]> {
  const texts = Buffer.allocUnsafe(entries.reduce((sum, { bytes }) => sum + bytes, 0));
  let end = 0;
  const index = entries.map(({ id, text, event, nodeId, runId, sender, doubts, barredFrom, reporters }) => {
    const start = end;
    end += texts.write(text, start);
    const [length, type] = [end - start, event.run && event.type];
    return {
      id,
      start,
      length,
      nodeId,
      runId,
      type,
      sender,
      doubts: doubts.length ? doubts : undefined,
      barredFrom,
      reporters,
    };
  });
  const body = await packTexts(texts);
  const namesBranch = entries.some(({ branches }) => branches.length > 0);
  return [JSON.stringify(index), body, `{${topicsOf(entries)}}`, namesBranch, isFlood];
}

export async function packTexts(texts: Buffer): Promise<Buffer> {
  return (texts.length > PACK_IN_PLACE_BYTES ? compress : brotliCompressSync)(texts, PACKING);
}

export function unpackChunk(body: Uint8Array): Promise<Buffer> {
  return decompress(body, { chunkSize: 128 * 1024 });
}

/** Logs events of Tidegate's own making, if and only if `tx` commits. */
export async function appendEvents(tx: Tx, sender: string, events: readonly object[]): Promise<void> {
  const entries = events.map((event) => toEntry(JSON.stringify(event), sender));
  await tx.$executeRawUnsafe(APPEND, ...(await packChunk(entries)));
}

export type Place = { chunkId: bigint; nodeId: string; start: number; length: number };

/** Each of these rows of `lineage_events` with its event, as it may be shown. One that has just expired is left out. */
export async function readLogged<Row extends Place>(
  tx: Tx,
  rows: readonly Row[],
): Promise<(Row & { receivedAt: Date; event: unknown })[]> {
  const chunks = await tx.lineageChunk.findMany({ where: { id: { in: rows.map((row) => row.chunkId) } } });
  const found = new Map<Row, { receivedAt: Date; event: unknown }>();
  for (const { id, body, receivedAt } of chunks) {
    const bytes = await unpackChunk(body);
    const logged = rows
      .filter(({ chunkId }) => chunkId === id)
      .map((row) => ({
        row,
        nodeId: row.nodeId,
        text: bytes.toString("utf8", row.start, row.start + row.length),
      }));
    // A column may have been marked since, and the log not yet cleaned of it.
    for (const { row, text } of await withoutSensitive(tx, logged)) {
      found.set(row, { receivedAt, event: parseLoggedJson(text) });
    }
  }
  return rows.flatMap((row) => {
    const logged = found.get(row);
    return logged ? [{ ...row, ...logged }] : [];
  });
}
