import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, type Runner, run, type TaskList, type WorkerEvents } from "graphile-worker";
import type pg from "pg";
import { log } from "../log";

const RESTART_MS = 1000;
const SECOND_LOOKS_MS = [5, 40];

export const queueLogger = new Logger(() => (level, message) => {
  if (level === "error") log.error(message);
  else log.debug(message);
});

export type LaneOptions = {
  pgPool: pg.Pool;
  taskList: TaskList;
  concurrency: number;
  forbiddenFlags?: () => string[];
  /** Holds the id of the lane's pool of workers, for as long as that runs. */
  livePools: Set<string>;
};

/** `isEnding` aborts once it takes no more jobs. It may then still be running some. */
type WorkerPool = { runner: Runner; isEnding: AbortSignal };

async function startPool({ livePools, ...options }: LaneOptions): Promise<WorkerPool> {
  const events: WorkerEvents = new EventEmitter();
  const ending = new AbortController();
  events.once("worker:release", () => ending.abort());
  events.on("pool:create", ({ workerPool }) => {
    livePools.add(workerPool.id);
    void workerPool.promise
      .catch(() => undefined)
      .then(() => {
        livePools.delete(workerPool.id);
        ending.abort();
      });
    // A worker that has been released throws at a nudge.
    const nudge = (): void => void (ending.signal.aborted || workerPool.nudge(1));
    const lookAgain = (): void => {
      for (const ms of SECOND_LOOKS_MS) setTimeout(nudge, ms * (1 + 2 * Math.random())).unref();
    };
    // A worker that looks for a job locks every free queue for a moment. So of two lanes that wake together, one may
    // find nothing, and its job would wait for a poll. So would the next in a queue, since nothing announces a free one.
    events.on("pool:listen:notification", lookAgain);
    events.on("job:complete", ({ job }) => job.job_queue_id && lookAgain());
  });
  const runner = await run({
    ...options,
    events,
    logger: queueLogger,
    pollInterval: 1000,
    parsedCronItems: [],
    noHandleSignals: true,
    // Unbatched, a job's end is recorded with no one waiting, and a failure there is an unhandled rejection.
    preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
  });
  return { runner, isEnding: ending.signal };
}

/** Resolves when the last of its jobs has ended. */
async function runUntilStopped({ runner }: WorkerPool, signal: AbortSignal): Promise<void> {
  const stop = (): void => void runner.stop().catch(() => undefined);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  await runner.promise.catch(() => undefined);
  signal.removeEventListener("abort", stop);
}

/**
 * Runs jobs until `signal` aborts, and gives the promise of that end. A pool that cannot record a job's end shuts
 * down. Another takes its place without waiting for its other jobs, and the heartbeat frees what it could not record.
 */
export async function startLane(
  options: LaneOptions,
  signal: AbortSignal,
): Promise<{ ended: Promise<void> }> {
  async function keepRunning(first: WorkerPool): Promise<void> {
    let pools: Promise<unknown> = Promise.resolve();
    for (let pool: WorkerPool | undefined = first; pool || !signal.aborted; ) {
      if (pool) pools = Promise.all([pools, runUntilStopped(pool, signal)]);
      if (pool && !pool.isEnding.aborted) await once(pool.isEnding, "abort");

      await sleep(RESTART_MS, undefined, { signal }).catch(() => undefined);
      pool = signal.aborted
        ? undefined
        : await startPool(options).catch(
            (err: unknown) => void log.error({ err }, "the worker could not start again"),
          );
    }
    await pools;
  }
  return { ended: keepRunning(await startPool(options)) };
}
