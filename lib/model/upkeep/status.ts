import { z } from "zod";
import { RetentionView } from "./retention";

export const QueueView = z.object({
  ready: z.number(),
  running: z.number(),
  delayed: z.number(),
  /** Jobs that have used up their attempts. */
  failed: z.number(),
  oldestReadySeconds: z.number(),
});
export type QueueView = z.infer<typeof QueueView>;

export const StatusView = z.object({
  version: z.string(),
  /** By the clock of the process that answered. */
  time: z.iso.datetime(),
  database: z.object({
    version: z.string(),
    /** How far its clock is ahead of that process's. */
    aheadSeconds: z.number(),
  }),
  queue: QueueView,
  /** Since any worker's last heartbeat. Null if there is none on record. */
  workerSilentSeconds: z.number().nullable(),
  retention: RetentionView,
});
export type StatusView = z.infer<typeof StatusView>;
