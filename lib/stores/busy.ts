import { setTimeout as sleep } from "node:timers/promises";
import { durationMs } from "@/lib/model/common/duration";

/**
 * Store code throws this in place of waiting. Nothing was changed, no connection or lock is kept, and
 * the caller makes the same call again later, until `limit` has passed.
 */
export class StoreBusy extends Error {
  constructor(
    /** Completes "Waiting for …". */
    readonly obstacle: string,
    /** The store's `publishTimeout`. */
    readonly limit = "5m",
  ) {
    super(`it would have to wait for ${obstacle}`);
  }

  get progress(): string {
    return `Waiting for ${this.obstacle}.`;
  }

  /** The pause before the next try, or nothing once it is time to give up. */
  pauseAfter(waitedMs: number): number | undefined {
    const leftMs = durationMs(this.limit) - waitedMs;
    return leftMs > 0 ? Math.min(100 + (waitedMs / 4) * Math.random(), 3000, leftMs) : undefined;
  }
}

/** Node's own `fetch` stops waiting for an answer after five minutes. */
const ANSWER_WITHIN_MS = 240_000;

/** For a request that must wait for its answer. A job gives its worker back instead. */
export async function outwait<T>(
  work: () => Promise<T>,
  progress?: (message: string | null) => Promise<void>,
): Promise<T> {
  for (const began = Date.now(); ; ) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof StoreBusy)) throw error;
      const waitedMs = Date.now() - began;
      const pauseMs = waitedMs < ANSWER_WITHIN_MS && error.pauseAfter(waitedMs);
      await progress?.(pauseMs ? error.progress : null);
      if (!pauseMs) throw error;
      await sleep(pauseMs);
    }
  }
}
