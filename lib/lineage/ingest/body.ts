import type { IncomingMessage } from "node:http";
import { createGunzip } from "node:zlib";
import { AppError, invalid, tooLarge } from "@/lib/model/common/errors";
import { encodingOf } from "@/lib/model/common/text";
import { MEGABYTE } from "@/lib/platform/http/replies";

/** Told of each piece of memory that a request takes. It throws when there is no room. */
export type Reserve = (bytes: number) => void;

const UTF8 = new TextDecoder();

const pastLimit = (limit: number): AppError =>
  tooLarge(
    `The body is past the body size limit of ${limit / MEGABYTE} MB, counted after gunzip. ` +
      "Send less at once, or raise TIDEGATE_LINEAGE_MAX_MB.",
  );

function collect(stream: NodeJS.ReadableStream, limit: number, reserve: Reserve): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let size = 0;
    const take = (piece: Buffer): void => {
      try {
        size += piece.length;
        if (size > limit) throw pastLimit(limit);
        reserve(piece.length);
        pieces.push(piece);
      } catch (error) {
        // The rest still flows, and is dropped: a client that is cut off never reads the reason.
        stream.off("data", take);
        pieces.length = 0;
        reject(error);
      }
    };
    stream.on("data", take).on("error", reject);
    stream.on("end", () => resolve(pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces)));
  });
}

async function gunzip(bytes: Buffer, limit: number, reserve: Reserve): Promise<Buffer> {
  const stream = createGunzip();
  try {
    return await collect(stream.end(bytes), limit, reserve);
  } catch (error) {
    throw error instanceof AppError
      ? error
      : invalid("The body begins as gzip, but is damaged or cut short.");
  } finally {
    stream.destroy();
  }
}

/** Gzip is known by its first bytes, since some clients do not declare it. */
export async function readText(request: IncomingMessage, limit: number, reserve: Reserve): Promise<string> {
  if (Number(request.headers["content-length"]) > limit) throw pastLimit(limit);
  const cutOff = (): AppError => invalid("The connection closed before the body was complete.");
  if (request.destroyed) throw cutOff();
  const sent = await collect(request, limit, reserve).catch((error: unknown) => {
    throw error instanceof AppError ? error : cutOff();
  });
  const bytes = sent[0] === 0x1f && sent[1] === 0x8b ? await gunzip(sent, limit, reserve) : sent;
  // One bad byte must not sink a batch. It becomes U+FFFD, and a doubt about its own event.
  const encoding = encodingOf(bytes);
  return (encoding === "utf-8" ? UTF8 : new TextDecoder(encoding)).decode(bytes);
}
