import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { runMigrations, type Task } from "graphile-worker";
import { createPool } from "../db/client";
import { log } from "../log";
import { aheadOfFloods } from "../time-slices";
import { beat, HEARTBEAT_MS, HeldJobs } from "./heartbeat";
import type { JobHandler, Lane, PeriodicTask } from "./jobs";
import { queueLogger, startLane } from "./lane";
import { Shares } from "./shares";

const WORKERS: Record<Lane, { concurrency: number; common: number }> = {
  quick: { concurrency: 12, common: 8 },
  slow: { concurrency: 8, common: 4 },
};

export type Running = { stop(): Promise<void> };

export async function repeat(task: PeriodicTask, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await task.run().catch((err: unknown) => log.error({ err }, `${task.name} failed`));
    await sleep(task.everyMs, undefined, { signal }).catch(() => undefined);
  }
}

export async function startWorker(
  handlers: readonly JobHandler[],
  periodicTasks: readonly PeriodicTask[],
): Promise<Running> {
  const pgPool = createPool(8);
  await runMigrations({ pgPool, logger: queueLogger });

  const stopping = new AbortController();
  // Every loop and every running job listens to it.
  setMaxListeners(0, stopping.signal);
  const livePools = new Set<string>();
  const held = new HeldJobs();
  const lanes = await Promise.all(
    Object.entries(WORKERS).map(([lane, { concurrency, common }]) => {
      const shares = new Shares(common);
      const tasks = handlers
        .filter((handler) => handler.lane === lane)
        .map((handler): [string, Task] => [
          handler.name,
          (payload, helpers) =>
            held.hold(helpers.job, async () =>
              shares.run(await handler.groupOf?.(payload), helpers, () =>
                aheadOfFloods(() => handler.run(payload, stopping.signal)),
              ),
            ),
        ]);
      return startLane(
        { pgPool, concurrency, livePools, forbiddenFlags: shares.full, taskList: Object.fromEntries(tasks) },
        stopping.signal,
      );
    }),
  );

  // The heartbeat outlasts the jobs, or another replica would take them over while they drain.
  const drained = new AbortController();
  const heartbeat = {
    name: "heartbeat",
    everyMs: HEARTBEAT_MS,
    run: () => beat(pgPool, [...livePools], held),
  };
  const loops = [
    repeat(heartbeat, drained.signal),
    ...periodicTasks.map((task) => repeat(task, stopping.signal)),
  ];

  return {
    async stop() {
      stopping.abort();
      await Promise.all(lanes.map(({ ended }) => ended));
      drained.abort();
      await Promise.all(loops);
    },
  };
}
