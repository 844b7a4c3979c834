import PQueue from "p-queue";
import { unavailable } from "@/lib/model/common/errors";

export type Capacity = { atOnce: number; waiting: number };

const PATIENCE_MS = 15_000;

/** Lets a few pieces of work run and a few more wait, in order. The rest get 503. */
export class WaitingLine {
  private readonly queue: PQueue;

  /** `what` names the work in a refusal. */
  constructor(
    private readonly what: string,
    private readonly capacity: Capacity,
  ) {
    this.queue = new PQueue({ concurrency: capacity.atOnce });
  }

  /** Gives the function that ends the turn. `signal` gives up the place in the line. */
  async take(signal?: AbortSignal): Promise<() => void> {
    const { queue, capacity, what } = this;
    const busy = () =>
      unavailable(`Tidegate is busy with as many ${what} as it takes. Send this again shortly.`);
    if (queue.pending >= capacity.atOnce && (queue.size >= capacity.waiting || signal?.aborted)) throw busy();
    // The caller's own signal would also end a turn that has begun, while its work goes on.
    const place = new AbortController();
    const giveUp = (): void => place.abort();
    const timer = setTimeout(giveUp, PATIENCE_MS);
    signal?.addEventListener("abort", giveUp);
    return new Promise<() => void>((begin, refuse) => {
      queue
        .add(() => new Promise<void>((end) => begin(() => end())), { signal: place.signal })
        .catch(() => refuse(busy()));
    }).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    });
  }
}
