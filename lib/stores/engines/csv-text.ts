import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { encodingOf } from "@/lib/model/common/text";
import { type StoredObject, UnreadableTable } from "./lake";
import { bytesIn } from "./objects";

const DELIMITERS = [",", ";", "\t", "|"];
const LONGEST_HEADER = 1_000_000;

export type CsvLayout = { delimiter: string; names: string[] };

async function* unpacked(object: StoredObject, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  const bytes = bytesIn(object, signal);
  try {
    // A failure reaches the reader, since it destroys the last stream.
    yield* /\.gz$/i.test(object.path)
      ? pipeline(Readable.from(bytes), createGunzip(), () => undefined)
      : bytes;
  } catch (error) {
    if (!String((error as NodeJS.ErrnoException).code).startsWith("Z_")) throw error;
    throw new UnreadableTable(`\`${object.path}\` is not valid gzip, or is cut short`);
  }
}

async function* decoded(object: StoredObject, signal: AbortSignal): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let start = Buffer.alloc(0);
  const decode = (bytes: Uint8Array, stream: boolean): string => {
    decoder ??= new TextDecoder(encodingOf(bytes), { fatal: true });
    try {
      return decoder.decode(bytes, { stream });
    } catch {
      throw new UnreadableTable(
        `\`${object.path}\` is not valid ${decoder.encoding.toUpperCase()} text. Save it as UTF-8`,
      );
    }
  };
  for await (const chunk of unpacked(object, signal)) {
    if (decoder) yield decode(chunk, true);
    else {
      start = Buffer.concat([start, chunk]);
      if (start.length >= 2) yield decode(start, true);
    }
  }
  yield decode(decoder ? new Uint8Array() : start, false);
}

async function* withLineFeeds(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let endedInReturn = false;
  for await (const chunk of chunks) {
    if (!chunk) continue;
    yield (endedInReturn ? chunk.replace(/^\n/, "") : chunk).replace(/\r\n?/g, "\n");
    endedInReturn = chunk.endsWith("\r");
  }
}

/** Splits at a character, except between quotes. */
function split(line: string, separator: string): string[] {
  const parts = [""];
  let isQuoted = false;
  for (const character of line) {
    if (character === '"') isQuoted = !isQuoted;
    if (character === separator && !isQuoted) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}

function layoutOf(header: string, path: string, declared?: string): CsvLayout {
  if (header.length >= LONGEST_HEADER) {
    throw new UnreadableTable(`the first line of \`${path}\` is past the header size limit of 1 MB`);
  }
  const count = (delimiter: string): number => split(header, delimiter).length;
  const delimiter = declared ?? DELIMITERS.reduce((best, next) => (count(next) > count(best) ? next : best));
  const names = split(header, delimiter)
    .map((name) => name.trim().replace(/^"(.*)"$/s, (_, inner: string) => inner.replaceAll('""', '"')))
    // pandas gives its index no name.
    .map((name, at) => name || `column${at}`);
  if (new Set(names.map((name) => name.toLowerCase())).size < names.length) {
    throw new UnreadableTable(`the first line of \`${path}\` must name each column once, and repeats one`);
  }
  return { delimiter, names };
}

/** A CSV object as UTF-8 with line feeds, from its header on. `layout` is null if it has no line at all. */
export async function csvText(
  object: StoredObject,
  signal: AbortSignal,
): Promise<{ layout: CsvLayout | null; chunks: AsyncIterable<string> }> {
  const rest = withLineFeeds(decoded(object, signal));
  let start = "";
  while (split(start.trimStart(), "\n").length < 3 && start.length < 2 * LONGEST_HEADER) {
    const { done, value } = await rest.next();
    if (done) break;
    start += value;
  }
  // Excel reads and writes a first line that names the delimiter.
  const [preamble = "", declared] = /^(?:[ \t]*\n)*(?:sep=(.)\n)?/.exec(start) ?? [];
  const body = start.slice(preamble.length);
  async function* chunks() {
    yield body;
    yield* rest;
  }
  const [header] = split(body, "\n");
  try {
    return { layout: header ? layoutOf(header, object.path, declared) : null, chunks: chunks() };
  } catch (error) {
    await rest.return(undefined);
    throw error;
  }
}
