import { z } from "zod";
import { Time } from "../common/time";
import { Named, NodeQuery } from "../lineage/nodes";
import { IncidentView } from "./metrics";

const Text = z.string().trim().max(4000);

export const IncidentId = z.object({ id: z.string().max(100) });
export const Assignment = z.object({ assignee: z.string().max(200).nullable() });
export const Note = z.object({ text: Text.min(1, "must not be empty") });
/** An empty text takes the root cause back. */
export const RootCause = z.object({ text: Text });
export const Closing = z.object({ reason: Text.min(1, "must say why it will not recover") });

export const Assignee = z.object({ id: z.string(), name: z.string() });
export type Assignee = z.infer<typeof Assignee>;

export const IncidentEvent = z.object({
  at: Time,
  /** `open`, `end`, `fail`, `pass`, a person's deed such as `note`, or a transition of a publish. */
  event: z.string(),
  actor: z.string().nullable(),
  text: z.string().nullable(),
  publish: z.object({ id: z.string(), key: z.string() }).nullable(),
});
export type IncidentEvent = z.infer<typeof IncidentEvent>;

export const IncidentDetail = IncidentView.extend({
  /** Oldest first. */
  timeline: z.array(IncidentEvent),
  /** Whether older repeats were left out of the timeline. What people entered never is. */
  truncated: z.boolean(),
  /** Each check that failed, with the table that its history is kept under. */
  failures: z.array(z.object({ table: z.string().nullable(), name: z.string() })),
  /** What it affects, by its names in lineage. */
  datasets: z.array(Named),
});
export type IncidentDetail = z.infer<typeof IncidentDetail>;

/** Something that happened upstream shortly before an incident. */
export const Suspect = z.object({
  kind: z.enum(["incident", "failed_run", "schema_change", "definition_change"]),
  at: Time,
  /** Jobs crossed on the way to it. */
  distance: z.number(),
  node: NodeQuery.nullable(),
  /** The incident's id, the run's `runId`, or the pipeline's name. */
  ref: z.string().nullable(),
  detail: z.string().nullable(),
});
export type Suspect = z.infer<typeof Suspect>;
