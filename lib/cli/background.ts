import { type Running, startWorker } from "@/lib/platform/worker";

/** Everything that a process does besides answering requests. */
export function startBackground(): Promise<Running> {
  return startWorker([], []);
}
