import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf } from "@/lib/model/common/errors";
import { encodingOf } from "@/lib/model/common/text";
import { MEGABYTE } from "@/lib/platform/http/replies";
import { type Piece, Splitter } from "./split";

/** The most that any server can be set to take. */
const MAX_EVENT_MB = 256;

type Bytes = AsyncIterable<Buffer>;

/** The first bytes of a stream, and the whole stream still. */
async function peek(source: Bytes): Promise<[head: Buffer, whole: Bytes]> {
  const rest = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < 2) {
    const { done, value } = await rest.next();
    if (done) break;
    head = Buffer.concat([head, value]);
  }
  async function* whole(): Bytes {
    yield head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [head, whole()];
}

async function* textOf(source: Bytes, encoding: string | undefined): AsyncGenerator<string> {
  const [magic, stored] = await peek(source);
  const isGzip = magic[0] === 0x1f && magic[1] === 0x8b;
  // A failure of either stream reaches us through the last one.
  const [head, bytes] = await peek(
    isGzip ? pipeline(Readable.from(stored), createGunzip(), () => {}) : stored,
  );
  const decoder = new TextDecoder(encoding ?? encodingOf(head), { fatal: true });
  for await (const piece of bytes) yield decoder.decode(piece, { stream: true });
  yield decoder.decode();
}

function causeOf(error: unknown): string {
  const { code = "" } = error as NodeJS.ErrnoException;
  if (code.startsWith("Z_")) return "its gzip is damaged or cut short";
  if (code !== "ERR_ENCODING_INVALID_ENCODED_DATA") return messageOf(error);
  return "it is not valid text in the encoding expected. Name its encoding, as in --encoding windows-1252";
}

/** The pieces of one file. If the file itself is at fault, the last item says why. */
export async function* readPieces(
  source: Bytes,
  encoding?: string,
): AsyncGenerator<Piece | { line: number; fault: string }> {
  const splitter = new Splitter();
  try {
    for await (const text of textOf(source, encoding)) {
      yield* splitter.push(text);
      if (splitter.heldLength > MAX_EVENT_MB * MEGABYTE)
        throw new Error(`an event is past ${MAX_EVENT_MB} MB`);
    }
    yield* splitter.end();
    if (splitter.openLists > 0) {
      yield { line: splitter.line, fault: "The JSON list is never closed, so the file may be cut short." };
    }
  } catch (error) {
    yield { line: splitter.line, fault: `Cannot read the file from here on: ${causeOf(error)}.` };
  }
}
