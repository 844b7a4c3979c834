import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { TestApi } from "../api";
import { runEvent } from "../lineage-events";
import type { Reader } from "./site";
import type { StampedPipeline } from "./stamped-pipeline";

const REST_PER_READ = 20;

export const EVENT_JOB = { namespace: "jobs", job: "traffic" };

/** Sends one lineage event, and gives its run's id once it is acknowledged. */
export async function sendEvent(api: TestApi, rest: object = {}): Promise<string> {
  const runId = randomUUID();
  await api.post("/lineage", runEvent(EVENT_JOB.job, ["in"], ["out"], { run: { runId }, ...rest }));
  return runId;
}

/** Sends events from a few clients until `signal` aborts, and gives those that were acknowledged. */
export async function sendEvents(
  api: TestApi,
  signal: AbortSignal,
  clients = 4,
  pauseMs = 300,
): Promise<string[]> {
  const acknowledged: string[] = [];
  const client = async (): Promise<void> => {
    for (; !signal.aborted; await sleep(pauseMs)) acknowledged.push(await sendEvent(api));
  };
  await Promise.all(Array.from({ length: clients }, client));
  return acknowledged;
}

/**
 * Reads a pipeline's tables as a consumer would, while it `isBusy`, until `signal` aborts. Gives how often.
 * A reader of a slow store rests longer, or reading would be most of the run's work.
 */
export async function keepReading(
  pipeline: StampedPipeline,
  reader: Reader,
  isBusy: () => boolean,
  signal: AbortSignal,
): Promise<number> {
  let reads = 0;
  for (let restMs = 0; !signal.aborted; await sleep(Math.min(Math.max(restMs, 250), 5000))) {
    const began = Date.now();
    // Up and down the list, since nobody knows which table a store changes first.
    if (isBusy())
      await pipeline.read({ ...reader, looks: reads++ % 2 ? reader.looks.toReversed() : reader.looks });
    restMs = (Date.now() - began) * REST_PER_READ;
  }
  return reads;
}
