import { afterEach, expect, test, vi } from "vitest";
import { WaitingLine } from "./waiting-line";

afterEach(() => void vi.useRealTimers());

test("turns are given in order, and ending one twice frees one", async () => {
  const line = new WaitingLine("things", { atOnce: 1, waiting: 2 });
  const began = [];
  const end = await line.take();
  const [second, third] = [2, 3].map((place) => line.take().finally(() => began.push(place)));
  await expect(line.take()).rejects.toMatchObject({ status: 503, headers: { "retry-after": "2" } });
  end();
  end();
  const endSecond = await second;
  await new Promise(setImmediate);
  expect(began).toEqual([2]);
  endSecond();
  await third;
  expect(began).toEqual([2, 3]);
});

test("one who has left or waited too long gives up the place, and gets no turn", async () => {
  vi.useFakeTimers();
  const line = new WaitingLine("things", { atOnce: 1, waiting: 1 });
  const end = await line.take();
  const caller = new AbortController();
  const gone = line.take(caller.signal);
  caller.abort();
  await expect(gone).rejects.toMatchObject({ status: 503 });
  const late = line.take();
  vi.advanceTimersByTime(15_000);
  await expect(late).rejects.toMatchObject({ status: 503 });
  end();
  await expect(line.take()).resolves.toBeTypeOf("function");
});
