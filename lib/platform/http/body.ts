import { type AppError, invalid, tooLarge } from "@/lib/model/common/errors";
import { MEGABYTE } from "./replies";

/** A body that comes more slowly than this would keep its turn from others. */
const PACE = { bytes: 64 * 1024, withinMs: 10_000 };

type Message = Pick<Request, "headers" | "body">;

const describeSize = (bytes: number): string =>
  bytes < MEGABYTE ? `${bytes / 1024} KB` : `${bytes / MEGABYTE} MB`;

const tooSlow = (): AppError =>
  invalid(
    `The body came more slowly than the pace limit of ${describeSize(PACE.bytes)} in ${PACE.withinMs / 1000} s. Send it again.`,
  );

/** `advice` follows the refusal of a body that is too large. */
export async function readBody({ headers, body }: Message, maxBytes: number, advice = ""): Promise<Buffer> {
  const refusal = (): AppError =>
    tooLarge(`The body is past the body size limit of ${describeSize(maxBytes)}. ${advice}`.trim());
  if (Number(headers.get("content-length")) > maxBytes) throw refusal();
  if (!body) return Buffer.alloc(0);

  const reader = body.getReader();
  let isLate = false;
  // Letting go of the stream fails the read that waits for it.
  const timer = setTimeout(() => {
    isLate = true;
    reader.releaseLock();
  }, PACE.withinMs);
  const next = () =>
    reader.read().catch(() => {
      throw isLate ? tooSlow() : invalid("The connection closed before the body was complete.");
    });
  const chunks: Uint8Array[] = [];
  let size = 0;
  let due = PACE.bytes;
  try {
    for (let read = await next(); !read.done; read = await next()) {
      size += read.value.length;
      if (size > maxBytes) throw refusal();
      chunks.push(read.value);
      if (size >= due) {
        due = size + PACE.bytes;
        timer.refresh();
      }
    }
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(timer);
    reader.releaseLock();
  }
}

/** Drops the rest of a refused body: a client that cannot finish sending never reads the reason. */
export async function discardBody({ headers, body }: Message): Promise<void> {
  if (!body || body.locked) return;
  const signal = AbortSignal.timeout(PACE.withinMs);
  const dropped = body.pipeTo(new WritableStream(), { signal, preventCancel: true }).catch(() => undefined);
  // Here the reply closes the connection, so it has to come last.
  if (headers.get("connection")?.toLowerCase() === "close") await dropped;
}
