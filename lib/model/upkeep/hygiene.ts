import { z } from "zod";
import { Time } from "../common/time";
import { WithReason } from "../publishes/requests";
import { STATES } from "../publishes/states";

export const HygieneCounts = z.object({
  /** Publishes that are released, and whose branch or version is still in its store. */
  pastRetention: z.number(),
  unownedBranches: z.number(),
});
export type HygieneCounts = z.infer<typeof HygieneCounts>;

export const HygieneView = HygieneCounts.extend({
  /** When each store was last asked for bypasses and branches, and why it did not answer. */
  stores: z.array(z.object({ name: z.string(), checkedAt: Time.nullable(), fault: z.string().nullable() })),
});
export type HygieneView = z.infer<typeof HygieneView>;

export const PastRetention = z.object({
  publishId: z.string(),
  pipeline: z.string(),
  key: z.string(),
  state: z.enum(STATES),
  store: z.string(),
  branch: z.string(),
  version: z.string().nullable(),
  releasedAt: Time,
  /** Why it is still there. Null until its removal has been tried. */
  fault: z.string().nullable(),
});
export type PastRetention = z.infer<typeof PastRetention>;

export const UnownedBranch = z.object({ store: z.string(), name: z.string(), firstSeenAt: Time });
export type UnownedBranch = z.infer<typeof UnownedBranch>;

export const BypassView = z.object({
  id: z.string(),
  table: z.string(),
  description: z.string(),
  seenAt: Time,
  incidentId: z.string().nullable(),
});
export type BypassView = z.infer<typeof BypassView>;

export const BypassAcceptance = WithReason.extend({ ids: z.array(z.string().max(100)).min(1).max(5000) });
export type BypassAcceptance = z.infer<typeof BypassAcceptance>;
