import { unavailable } from "@/lib/model/common/errors";

export type Capacity = { atOnce: number; waiting: number };

const PATIENCE_MS = 15_000;

/** Lets a few pieces of work run and a few more wait, in order. The rest get 503. */
export class WaitingLine {
  private running = 0;
  private readonly waiting = new Set<() => void>();

  /** `what` names the work in a refusal. */
  constructor(
    private readonly what: string,
    private readonly capacity: Capacity,
  ) {}

  /** Gives the function that ends the turn. `signal` gives up the place in the line. */
  async take(signal?: AbortSignal): Promise<() => void> {
    if (this.running < this.capacity.atOnce) this.running++;
    else await this.wait(signal);
    let ended = false;
    return () => {
      if (ended) return;
      ended = true;
      // The turn passes straight on, so that a newcomer cannot overtake the line.
      const [next] = this.waiting;
      if (next) next();
      else this.running--;
    };
  }

  private wait(signal?: AbortSignal): Promise<void> {
    const busy = () =>
      unavailable(`Tidegate is busy with as many ${this.what} as it takes. Send this again shortly.`);
    if (this.waiting.size >= this.capacity.waiting || signal?.aborted) throw busy();
    return new Promise((resolve, reject) => {
      const leaving = (then: () => void) => (): void => {
        this.waiting.delete(begin);
        clearTimeout(timer);
        signal?.removeEventListener("abort", giveUp);
        then();
      };
      const begin = leaving(resolve);
      const giveUp = leaving(() => reject(busy()));
      const timer = setTimeout(giveUp, PATIENCE_MS);
      signal?.addEventListener("abort", giveUp);
      this.waiting.add(begin);
    });
  }
}
