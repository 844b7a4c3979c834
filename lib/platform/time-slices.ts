/** An approval takes dozens of round trips to Postgres, and each of them may have to wait this long. */
const SLICE_MS = 0.5;

let waiting: (() => void)[] = [];
let next = 0;

function runSlice(): void {
  const until = performance.now() + SLICE_MS;
  do waiting[next++]?.();
  while (next < waiting.length && performance.now() < until);
  if (next * 2 >= waiting.length) [waiting, next] = [waiting.slice(next), 0];
  if (waiting.length > 0) setImmediate(runSlice);
}

/**
 * For bulk work on the one thread that also serves the dashboard. The pieces run in the order given, a few on each turn
 * of the event loop, so that everything else is heard in between.
 */
export function timeSliced<Result>(work: () => Result): Promise<Result> {
  return new Promise((resolve, reject) => {
    const piece = (): void => {
      try {
        resolve(work());
      } catch (error) {
        reject(error);
      }
    };
    if (waiting.push(piece) === 1) setImmediate(runSlice);
  });
}
