import { z } from "zod";
import { Definition } from "./definition";

const Time = z.iso.datetime();

export const PipelineSummary = z.object({
  name: z.string(),
  description: z.string().nullable(),
  /** Null for a pipeline that is only observed. */
  store: z.string().nullable(),
  target: z.string().nullable(),
  owner: z.string().nullable(),
  tier: z.number().nullable(),
  tags: z.array(z.string()),
  approval: z.enum(["manual", "auto"]),
  revision: z.number(),
  sample: z.boolean(),
  /** Why its next publish needs a person, whatever the policy. */
  hold: z.string().nullable(),
  freshnessSeconds: z.number().nullable(),
  /** When the newest publish that is still live went live. */
  publishedAt: Time.nullable(),
  /** Its latest publishes, newest first. */
  recent: z.array(z.object({ id: z.string(), key: z.string(), state: z.string(), stateAt: Time })),
  updatedAt: Time,
});
export type PipelineSummary = z.infer<typeof PipelineSummary>;

export const PipelineView = PipelineSummary.extend({
  definition: Definition,
  /** What is allowed, but probably not meant. */
  warnings: z.array(z.string()),
  datasets: z.array(z.object({ table: z.string(), namespace: z.string(), name: z.string() })),
});
export type PipelineView = z.infer<typeof PipelineView>;
