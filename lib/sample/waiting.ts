import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/platform/db/client";

const POLL_MS = 25;
const PATIENCE_MS = 120_000;

export async function poll<T>(what: string, read: () => Promise<T>, done: (value: T) => boolean): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
    await sleep(POLL_MS);
    const value = await read();
    if (done(value)) return value;
  }
  throw new Error(`${what} took more than ${PATIENCE_MS / 1000} s.`);
}

/** Waits for the events that have arrived so far, since on a busy server the queue is never empty. */
export async function lineageProjected(): Promise<void> {
  const last = await db().lineagePending.findFirst({ orderBy: { chunkId: "desc" } });
  if (!last) return;
  const waiting = () => db().lineagePending.count({ where: { chunkId: { lte: last.chunkId } } });
  await poll("Projecting lineage", waiting, (count) => count === 0);
}
