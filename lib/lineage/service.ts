import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/platform/log";
import { Ingest } from "./ingest/handler";
import { type AssertionListener, projectBatch } from "./projection/project";

/** How soon events are noticed that another replica, or the gate, has logged. */
const POLL_MS = 500;
const MAX_REST_MS = 250;

export type LineageService = {
  /** Answers the ingest routes, and hands every other request to `app`. */
  before(app: RequestListener): RequestListener;
  stop(): Promise<void>;
};

/** Starts ingest and the projection. */
export function startLineage({ onAssertions }: { onAssertions?: AssertionListener } = {}): LineageService {
  let stopped = false;
  let alarm = new AbortController();
  const ingest = new Ingest(() => alarm.abort("logged"));

  const project = async (): Promise<void> => {
    while (!stopped) {
      alarm = new AbortController();
      const began = performance.now();
      const found = await projectBatch(onAssertions).catch(async (err: unknown) => {
        log.error({ err }, "the lineage projection failed, and will try again");
        await sleep(POLL_MS);
        return false;
      });
      if (!found) await sleep(POLL_MS, undefined, { signal: alarm.signal }).catch(() => undefined);
      // While events keep coming, a short rest makes the next batch larger and so cheaper for each event.
      else if (alarm.signal.aborted) await sleep(Math.min(performance.now() - began, MAX_REST_MS));
    }
  };
  const projecting = project();

  return {
    before: (app) => (request, response) => {
      if (!ingest.handle(request, response)) app(request, response);
    },
    async stop() {
      stopped = true;
      alarm.abort();
      await Promise.all([projecting, ingest.stop()]);
    },
  };
}
