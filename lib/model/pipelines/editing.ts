import { z } from "zod";
import { Identifier } from "./checks";
import { Definition, Name } from "./definition";

export const BasedOn = z.object({
  /** The revision that the change was made to, or 0 for a new pipeline. If another is current, the call gets 409. */
  basedOn: z.coerce.number().int().min(0).optional(),
});

export const RevisionView = z.object({
  revision: z.number(),
  author: z.string(),
  createdAt: z.iso.datetime(),
  yaml: z.string(),
  /** Empty for the first revision. */
  previousYaml: z.string(),
});
export type RevisionView = z.infer<typeof RevisionView>;

export const Draft = z.strictObject({
  yaml: z.string(),
  /** The pipeline that is being edited. Left out for a new one. */
  pipeline: Name.optional(),
});
export type Draft = z.infer<typeof Draft>;

export const DraftPreview = z.object({
  faults: z.array(
    z.object({
      line: z.number(),
      message: z.string(),
      /** Set where the fault is that other pipelines own these tables. */
      owned: z.array(z.object({ table: z.string(), owner: z.string() })).optional(),
    }),
  ),
  /** What saving would do. Null while there are faults. */
  change: z
    .object({
      definition: Definition,
      /** As its revision would show it. */
      yaml: z.string(),
      replaces: RevisionView.nullable(),
      warnings: z.array(z.string()),
      waiting: z.array(z.object({ id: z.string(), key: z.string(), state: z.string(), effect: z.string() })),
    })
    .nullable(),
});
export type DraftPreview = z.infer<typeof DraftPreview>;

export const OfTarget = z.object({ target: Identifier });
export const OfTable = z.strictObject({ target: Identifier, table: Identifier });

export const TargetTable = z.object({
  name: z.string(),
  columns: z.array(z.object({ name: z.string(), type: z.string() })),
  /** The pipelines that publish it already. */
  pipelines: z.array(z.string()),
});
export type TargetTable = z.infer<typeof TargetTable>;

/** `check` is as a person would write it in a file. */
const SuggestedCheck = z.object({ check: z.looseObject({ type: z.string() }), because: z.string() });
export type SuggestedCheck = z.infer<typeof SuggestedCheck>;

export const Suggestions = z.object({
  rows: z.number(),
  key: z.object({ columns: z.array(z.string()), because: z.string() }).nullable(),
  checks: z.array(SuggestedCheck),
});
export type Suggestions = z.infer<typeof Suggestions>;
