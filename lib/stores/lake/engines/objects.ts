import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { attempt } from "es-toolkit";
import type { Wanted } from "./cache";
import type { StoredObject } from "./lake";
import { workspace } from "./workspace";

/** An object's bytes. One that ends early must not pass for a shorter table. */
export async function* bytesIn(object: StoredObject, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  signal.throwIfAborted();
  let size = 0;
  for await (const chunk of object.read(signal)) {
    size += chunk.length;
    if (size > object.size) break;
    yield chunk;
  }
  if (size !== object.size) {
    throw new Error(`\`${object.path}\` does not have the ${object.size} bytes that its store lists for it`);
  }
}

export const copyOf = (object: StoredObject): Wanted => ({
  key: object.id,
  size: object.size,
  write: (path, signal) =>
    workspace().downloads(() => pipeline(bytesIn(object, signal), createWriteStream(path), { signal })),
});

/** A path, or a part of one, less its percent-encoding. One that is not validly encoded means itself. */
export const unescaped = (path: string): string => attempt(() => decodeURIComponent(path))[1] ?? path;
