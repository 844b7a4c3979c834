import { z } from "zod";
import { STATUSES } from "@/lib/audits/results";

const Time = z.iso.datetime();

export const Rate = z.object({ passed: z.number(), total: z.number() });
export type Rate = z.infer<typeof Rate>;

/** The lengths are null when no incident ended in the window. */
export const Mttr = z.object({
  meanSeconds: z.number().nullable(),
  medianSeconds: z.number().nullable(),
  p90Seconds: z.number().nullable(),
  count: z.number(),
});
export type Mttr = z.infer<typeof Mttr>;

export const Figures = z.object({ gatePassRate: Rate, checkPassRate: Rate, mttr: Mttr });
export type Figures = z.infer<typeof Figures>;

export const ReliabilityView = Figures.extend({
  /** Open now, whenever they began. */
  openIncidents: z.number(),
});
export type ReliabilityView = z.infer<typeof ReliabilityView>;

/** One calendar day in the time zone that was asked for. */
export const DayView = Figures.extend({ day: z.iso.date() });
export type DayView = z.infer<typeof DayView>;

export const PipelineReliability = ReliabilityView.extend({
  pipeline: z.string(),
  owner: z.string().nullable(),
  sample: z.boolean(),
});
export type PipelineReliability = z.infer<typeof PipelineReliability>;

/** A row behind the gate pass rate: a key, and how its first audit went. */
export const FirstAuditView = z.object({
  pipeline: z.string(),
  sample: z.boolean(),
  key: z.string(),
  publishId: z.string(),
  outcome: z.enum(["passed", "waived", "blocked"]),
  at: Time,
});
export type FirstAuditView = z.infer<typeof FirstAuditView>;

/** A row behind the check pass rate. */
export const CountedResultView = z.object({
  id: z.string(),
  /** Null for an assertion on a dataset that no pipeline publishes. */
  pipeline: z.string().nullable(),
  sample: z.boolean(),
  /** Null for a result that was only observed. */
  publishId: z.string().nullable(),
  table: z.string().nullable(),
  name: z.string(),
  status: z.enum(STATUSES),
  failedRows: z.number().nullable(),
  at: Time,
});
export type CountedResultView = z.infer<typeof CountedResultView>;

export const IncidentView = z.object({
  id: z.string(),
  kind: z.enum(["gated", "observed", "bypass"]),
  pipeline: z.string().nullable(),
  sample: z.boolean(),
  dataset: z.string().nullable(),
  /** `blocked`, `rolled_back` or `failed_check`. */
  cause: z.string(),
  /** The checks that failed while it was open. */
  checks: z.array(z.string()),
  openedAt: Time,
  endedAt: Time.nullable(),
  /** Its length, or its age while it is open. */
  seconds: z.number(),
  openedByPublishId: z.string().nullable(),
  endedByPublishId: z.string().nullable(),
});
export type IncidentView = z.infer<typeof IncidentView>;
