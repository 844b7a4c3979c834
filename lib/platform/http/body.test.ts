import { afterEach, expect, test, vi } from "vitest";
import { discardBody, readBody } from "./body";

afterEach(() => void vi.useRealTimers());

/** A body of pieces of this size, one a second. */
function paced(pieces: number, bytes: number, headers = {}) {
  const sent = { pieces: 0 };
  const body = new ReadableStream({
    async pull(controller) {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      if (sent.pieces++ < pieces) controller.enqueue(new Uint8Array(bytes));
      else controller.close();
    },
  });
  return { body, headers: new Headers(headers), sent };
}

test("a body may take long, but must keep up the pace", async () => {
  vi.useFakeTimers();
  const outcomes = Promise.allSettled([8192, 4096].map((bytes) => readBody(paced(60, bytes), 1e6)));
  await vi.advanceTimersByTimeAsync(120_000);
  expect(await outcomes).toMatchObject([
    { value: { length: 60 * 8192 } },
    { reason: { status: 400, message: expect.stringContaining("pace limit") } },
  ]);
});

test("a refused body is taken to its end before a reply that closes the connection", async () => {
  vi.useFakeTimers();
  const request = paced(3, 10, { connection: "close" });
  const sentByThen = discardBody(request).then(() => request.sent.pieces);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await sentByThen).toBe(4);
});
