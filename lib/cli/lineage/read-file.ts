import { messageOf } from "@/lib/model/common/errors";
import { MEGABYTE } from "@/lib/platform/http/replies";
import { textOf, UnreadableText } from "@/lib/platform/text-stream";
import { type Piece, Splitter } from "./split";

/** The most that any server can be set to take. */
const MAX_EVENT_MB = 256;

function causeOf(error: unknown): string {
  const advice =
    error instanceof UnreadableText && error.encoding
      ? ". Name its encoding, as in --encoding windows-1252"
      : "";
  return error instanceof UnreadableText ? `it is ${error.message}${advice}` : messageOf(error);
}

/** The pieces of one file. If the file itself is at fault, the last item says why. */
export async function* readPieces(
  source: AsyncIterable<Uint8Array>,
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
