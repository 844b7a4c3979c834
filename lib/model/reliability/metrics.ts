import { z } from "zod";
import { STATUSES } from "../audits/results";
import { Time } from "../common/time";

export const Rate = z.object({ passed: z.number(), total: z.number() });
export type Rate = z.infer<typeof Rate>;

/** The lengths are null when `count` is 0. */
export const Lengths = z.object({
  meanSeconds: z.number().nullable(),
  medianSeconds: z.number().nullable(),
  p90Seconds: z.number().nullable(),
  count: z.number(),
});
export type Lengths = z.infer<typeof Lengths>;

/** Where the time to publish goes. The four add up to the whole. */
export const Split = z.object({
  writeSeconds: z.number().nullable(),
  auditSeconds: z.number().nullable(),
  waitSeconds: z.number().nullable(),
  applySeconds: z.number().nullable(),
});
export type Split = z.infer<typeof Split>;

export const Figures = z.object({
  gatePassRate: Rate,
  checkPassRate: Rate,
  mttr: Lengths,
  timeToAcknowledge: Lengths,
  /** Its split is that of the mean. */
  timeToPublish: Lengths.extend(Split.shape),
  exposure: z.object({ totalSeconds: z.number().nullable(), count: z.number() }),
  badLoads: z.object({ stopped: z.number(), gotThrough: z.number() }),
  /** At the window's end, over the pipelines that have a limit and some data. */
  freshness: z.object({ onTime: z.number(), total: z.number(), maxLagSeconds: z.number().nullable() }),
  /** At the window's end. */
  coverage: z.object({ covered: z.number(), total: z.number() }),
  /** At the window's end. Null where no pipeline has a store. */
  hygiene: z.object({ pastRetention: z.number(), unownedBranches: z.number() }).nullable(),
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

export const Headlines = Figures.pick({
  gatePassRate: true,
  checkPassRate: true,
  mttr: true,
  timeToAcknowledge: true,
});
export type Headlines = z.infer<typeof Headlines>;

export const TrendView = z.object({
  figures: Headlines,
  before: Headlines,
  days: z.array(Headlines.extend({ day: z.iso.date() })),
});
export type TrendView = z.infer<typeof TrendView>;

export const PipelineReliability = ReliabilityView.extend({
  pipeline: z.string(),
  owner: z.string().nullable(),
  sample: z.boolean(),
});
export type PipelineReliability = z.infer<typeof PipelineReliability>;

export const GroupBy = z.enum(["pipeline", "owner", "tier", "tag"]);
export type GroupBy = z.infer<typeof GroupBy>;

/** `group` is null for what has no pipeline, owner, tier or tag. */
export const GroupReliability = ReliabilityView.extend({ group: z.string().nullable(), sample: z.boolean() });
export type GroupReliability = z.infer<typeof GroupReliability>;

const Period = ReliabilityView.extend({ groups: z.array(GroupReliability) });

export const ReportView = z.object({ by: GroupBy, figures: Period, before: Period, days: z.array(DayView) });
export type ReportView = z.infer<typeof ReportView>;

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
  /** That dataset's namespace. */
  namespace: z.string().nullable(),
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

export const OpenTrouble = z.object({
  pipeline: z.string(),
  openIncidents: z.number(),
  /** Checks whose latest result outside a publish is a failure. */
  failingChecks: z.number(),
});
export type OpenTrouble = z.infer<typeof OpenTrouble>;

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

const PublishRow = z.object({
  id: z.string(),
  pipeline: z.string(),
  sample: z.boolean(),
  key: z.string(),
  at: Time,
});

/** A row behind the time to publish. */
export const PublishTimeView = PublishRow.extend({ seconds: z.number(), ...Split.shape });
export type PublishTimeView = z.infer<typeof PublishTimeView>;

/** A version that was rolled back `at`, and the runs that read its tables while it was live. */
export const ExposureView = PublishRow.extend({
  publishedAt: Time,
  seconds: z.number(),
  readerCount: z.number(),
  /** The first hundred. */
  readers: z.array(
    z.object({ job: z.object({ namespace: z.string(), name: z.string() }), runId: z.string(), at: Time }),
  ),
});
export type ExposureView = z.infer<typeof ExposureView>;

export const BadLoadView = z.object({
  /** Of the incident if the outcome is `observed`, else of the publish. */
  id: z.string(),
  pipeline: z.string().nullable(),
  sample: z.boolean(),
  /** The publish's key, or the dataset. */
  name: z.string().nullable(),
  stopped: z.boolean(),
  outcome: z.enum(["blocked", "rejected", "rolled_back", "failed_live", "observed"]),
  at: Time,
});
export type BadLoadView = z.infer<typeof BadLoadView>;

/** Which kinds of check a table has. It is `covered` with a key, a not-null and a freshness check. */
export const TableCoverage = z.object({
  pipeline: z.string().nullable(),
  namespace: z.string().nullable(),
  table: z.string(),
  tier: z.number().nullable(),
  sample: z.boolean(),
  checked: z.boolean(),
  key: z.boolean(),
  notNull: z.boolean(),
  freshness: z.boolean(),
  covered: z.boolean(),
});
export type TableCoverage = z.infer<typeof TableCoverage>;

/** What happened to one pipeline on one day. The checks are those outside a publish. */
export const CalendarDay = z.object({
  pipeline: z.string().nullable(),
  day: z.iso.date(),
  published: z.number(),
  stopped: z.number(),
  gotThrough: z.number(),
  checks: z.number(),
  failedChecks: z.number(),
});
export type CalendarDay = z.infer<typeof CalendarDay>;

export const CheckRecord = z.object({
  pipeline: z.string().nullable(),
  namespace: z.string().nullable(),
  table: z.string().nullable(),
  name: z.string(),
  total: z.number(),
  /** Results other than `pass`. */
  failed: z.number(),
  /** Changes between passing and not, from one result to the next. */
  flips: z.number(),
  /** Publishes that it blocked, and in how many of them it was waived. */
  blocked: z.number(),
  waived: z.number(),
});
export type CheckRecord = z.infer<typeof CheckRecord>;

export const CheckRankings = z.object({
  failing: z.array(CheckRecord),
  flipping: z.array(CheckRecord),
  alwaysWaived: z.array(CheckRecord),
});
export type CheckRankings = z.infer<typeof CheckRankings>;

/** One result in the history of a check. */
export const PastResult = CountedResultView.extend({
  type: z.string(),
  key: z.string().nullable(),
  /** The tool that reported it. Null if Tidegate ran it. */
  format: z.string().nullable(),
  waived: z.boolean(),
  totalRows: z.number().nullable(),
  value: z.number().nullable(),
  message: z.string().nullable(),
});
export type PastResult = z.infer<typeof PastResult>;

/** The way to a first gated publish. */
export const FirstSteps = z.object({
  hasStore: z.boolean(),
  /** The first pipeline with a store, and the latest publish. */
  pipeline: z.string().nullable(),
  publishId: z.string().nullable(),
  hasPublished: z.boolean(),
  /** Whether there is any result, and any publish, the sample's included. */
  hasResults: z.boolean(),
  gated: z.boolean(),
});
export type FirstSteps = z.infer<typeof FirstSteps>;
