import type { z } from "zod";
import type { Tx } from "../db/client";

/** Slow jobs have workers of their own, so that a long audit never delays a publish. */
export type Lane = "quick" | "slow";

export type Job<Payload> = { name: string; lane: Lane; payload: z.ZodType<Payload> };

/** `signal` aborts when the process shuts down. A handler may run twice, even at the same time. */
export type JobHandler = {
  name: string;
  lane: Lane;
  run(payload: unknown, signal: AbortSignal): Promise<void>;
  /** Jobs of one group, such as a store's, cannot take all of their lane's workers. */
  groupOf?(payload: unknown): Promise<string | undefined>;
};

/** Work that every replica does at an interval. */
export type PeriodicTask = { name: string; everyMs: number; run(): Promise<unknown> };

export function handle<Payload>(
  job: Job<Payload>,
  run: (payload: Payload, signal: AbortSignal) => Promise<void>,
  groupOf?: (payload: Payload) => Promise<string | undefined>,
): JobHandler {
  return {
    name: job.name,
    lane: job.lane,
    run: (payload, signal) => run(job.payload.parse(payload), signal),
    groupOf: groupOf && ((payload) => groupOf(job.payload.parse(payload))),
  };
}

/**
 * The job exists if and only if `tx` commits. One that still waits with this payload is replaced.
 * Jobs that name the same `queue` run one at a time.
 */
export async function enqueue<Payload>(
  tx: Tx,
  job: Job<Payload>,
  payload: Payload,
  { delayMs = 0, queue }: { delayMs?: number; queue?: string } = {},
): Promise<void> {
  const body = JSON.stringify(payload);
  await tx.$executeRaw`
    SELECT graphile_worker.add_job(
      ${job.name}, ${body}::json,
      queue_name => md5(${queue ?? null}::text),
      run_at => now() + ${delayMs}::float8 * interval '1 millisecond',
      job_key => ${job.name} || ':' || md5(${body}::text))`;
}
