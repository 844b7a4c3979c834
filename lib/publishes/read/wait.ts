import { IN_PROGRESS } from "@/lib/model/publishes/states";
import { db } from "@/lib/platform/db/client";

const PAUSE_MS = { first: 15, longest: 60 };

type Waiter = {
  id: string;
  deadline: number;
  signal: AbortSignal;
  resolve(): void;
  reject(error: unknown): void;
};

const waiters = new Set<Waiter>();
let pauseMs = PAUSE_MS.first;
let isLooking = false;
let nextLook: NodeJS.Timeout | undefined;

async function stillInProgress(ids: string[]): Promise<Set<string>> {
  const noneAwaited = { none: { settledAt: null, confirmBy: { not: null } } };
  const publishes = await db().publish.findMany({
    where: { id: { in: ids }, state: { in: [...IN_PROGRESS] }, operations: noneAwaited },
    select: { id: true },
  });
  return new Set(publishes.map(({ id }) => id));
}

/** One query serves every waiter, so any number of them take one connection. */
async function look(): Promise<void> {
  isLooking = true;
  const asked = [...waiters];
  try {
    const inProgress = await stillInProgress([...new Set(asked.map(({ id }) => id))]);
    for (const waiter of asked) {
      if (inProgress.has(waiter.id) && Date.now() < waiter.deadline && !waiter.signal.aborted) continue;
      waiters.delete(waiter);
      waiter.resolve();
    }
  } catch (error) {
    for (const waiter of asked) {
      waiters.delete(waiter);
      waiter.reject(error);
    }
  }
  isLooking = false;
  if (waiters.size > 0) nextLook = setTimeout(look, pauseMs);
  pauseMs = Math.min(pauseMs * 1.3, PAUSE_MS.longest);
}

/** Holds a request while Tidegate is still working on a publish, so that callers need not poll in a tight loop. */
export function waitWhileInProgress(id: string, seconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    waiters.add({ id, deadline: Date.now() + seconds * 1000, signal, resolve, reject });
    pauseMs = PAUSE_MS.first;
    if (isLooking) return;
    clearTimeout(nextLook);
    void look();
  });
}
