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

export const Figures = z.object({
  gatePassRate: Rate,
  checkPassRate: Rate,
  mttr: Mttr,
  timeToAcknowledge: Mttr,
});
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
  /** Set when `dataset` is a name in lineage, and not a table of the pipeline. */
  datasetNamespace: z.string().nullable(),
  owner: z.string().nullable(),
  tier: z.number().nullable(),
  /** `blocked`, `rolled_back` or `failed_check`. */
  cause: z.string(),
  /** The checks that failed while it was open. */
  checks: z.array(z.string()),
  openedAt: Time,
  lastFailedAt: Time,
  endedAt: Time.nullable(),
  /** `ended` is a recovery. `closed` is by hand, and stays out of MTTR. */
  state: z.enum(["open", "ended", "closed"]),
  acknowledgedAt: Time.nullable(),
  acknowledgedBy: z.string().nullable(),
  assignee: z.object({ id: z.string(), name: z.string() }).nullable(),
  /** In a person's words. */
  rootCause: z.string().nullable(),
  /** Its length, or its age while it is open. */
  seconds: z.number(),
  openedByPublishId: z.string().nullable(),
  endedByPublishId: z.string().nullable(),
});
export type IncidentView = z.infer<typeof IncidentView>;

/** How old a pipeline's data is, against its limit. */
export const FreshnessView = z.object({
  pipeline: z.string(),
  owner: z.string().nullable(),
  tier: z.number().nullable(),
  sample: z.boolean(),
  /** The publish that is live. Null for a pipeline that is only observed. */
  publishId: z.string().nullable(),
  /** What `asOf` is: the newest value of a freshness column, the last publish, or the last reported result. */
  basis: z.enum(["column", "publish", "result"]),
  asOf: Time,
  lagSeconds: z.number(),
  limitSeconds: z.number().nullable(),
  late: z.boolean(),
});
export type FreshnessView = z.infer<typeof FreshnessView>;
