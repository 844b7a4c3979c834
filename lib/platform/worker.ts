import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, run, runMigrations, type Task, type WorkerEvents } from "graphile-worker";
import { createPool } from "./db";
import { beat, HEARTBEAT_MS } from "./heartbeat";
import type { Chore, JobHandler, Lane } from "./jobs";
import { log } from "./log";

const CONCURRENCY: Record<Lane, number> = { quick: 12, slow: 4 };

export type Running = { stop(): Promise<void> };

const logger = new Logger(() => (level, message) => {
  if (level === "error") log.error(message);
  else log.debug(message);
});

async function repeat(chore: Chore, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await chore.run().catch((err: unknown) => log.error({ err }, `${chore.name} failed`));
    await sleep(chore.everyMs, undefined, { signal }).catch(() => undefined);
  }
}

export async function startWorker(
  handlers: readonly JobHandler[],
  chores: readonly Chore[],
): Promise<Running> {
  const pgPool = createPool(8);
  await runMigrations({ pgPool, logger });

  const stopping = new AbortController();
  const poolIds: string[] = [];
  const startLane = (lane: Lane) => {
    const events: WorkerEvents = new EventEmitter();
    events.on("pool:create", ({ workerPool }) => poolIds.push(workerPool.id));
    const tasks = handlers
      .filter((handler) => handler.lane === lane)
      .map((handler): [string, Task] => [handler.name, (payload) => handler.run(payload, stopping.signal)]);
    return run({
      pgPool,
      logger,
      events,
      taskList: Object.fromEntries(tasks),
      concurrency: CONCURRENCY[lane],
      pollInterval: 1000,
      parsedCronItems: [],
      noHandleSignals: true,
    });
  };
  const runners = await Promise.all([startLane("quick"), startLane("slow")]);

  // The heartbeat outlasts the jobs, or another replica would take them over while they drain.
  const drained = new AbortController();
  const heartbeat = { name: "heartbeat", everyMs: HEARTBEAT_MS, run: () => beat(pgPool, poolIds) };
  const loops = [repeat(heartbeat, drained.signal), ...chores.map((chore) => repeat(chore, stopping.signal))];

  return {
    async stop() {
      stopping.abort();
      await Promise.all(runners.map((runner) => runner.stop()));
      drained.abort();
      await Promise.all(loops);
    },
  };
}
