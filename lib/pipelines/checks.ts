import { z } from "zod";
import { Duration } from "@/lib/platform/duration";

/** The name of a table or a column, exactly as the store has it. */
export const Identifier = z.string().min(1).max(255);

const Sql = z.string().trim().min(1).max(100_000);
const Share = z.number().min(0).max(1, "must be a share from 0 to 1, such as 0.01 for 1%");
const Bound = z.union([z.number(), z.string().min(1)]);
const Count = z.number().int().min(0);

const anyCheck = {
  name: z.string().min(1).max(200).optional(),
  severity: z.enum(["block", "warn"]).default("block"),
  where: Sql.optional(),
  stage: z.enum(["before_publish", "after_publish"]).default("before_publish"),
};
const rowCheck = { ...anyCheck, tolerance: Share.optional() };
const columnCheck = { ...rowCheck, column: Identifier };

function bounded(
  { min, max }: { min?: string | number; max?: string | number },
  context: z.RefinementCtx,
): void {
  if (min === undefined && max === undefined) context.addIssue("needs `min`, `max` or both");
  if (typeof min === "number" && typeof max === "number" && min > max) {
    context.addIssue("has a `min` above its `max`, so nothing could pass");
  }
}

export const Check = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("not_null"), ...columnCheck }),
  z
    .strictObject({
      type: z.literal("unique"),
      ...rowCheck,
      column: Identifier.optional(),
      columns: z.array(Identifier).min(1).optional(),
      nullsEqual: z.boolean().optional(),
    })
    .refine(({ column, columns }) => !column !== !columns, "needs either `column` or `columns`"),
  z.strictObject({
    type: z.literal("accepted_values"),
    ...columnCheck,
    values: z.array(z.union([z.string(), z.number(), z.boolean()])).min(1),
  }),
  z.strictObject({ type: z.literal("relationships"), ...columnCheck, to: Identifier, field: Identifier }),
  z
    .strictObject({ type: z.literal("range"), ...columnCheck, min: Bound.optional(), max: Bound.optional() })
    .superRefine(bounded),
  z.strictObject({ type: z.literal("pattern"), ...columnCheck, regex: z.string().min(1).max(10_000) }),
  z.strictObject({ type: z.literal("expression"), ...rowCheck, sql: Sql }),
  z.strictObject({ type: z.literal("freshness"), ...anyCheck, column: Identifier, within: Duration }),
  z
    .strictObject({ type: z.literal("row_count"), ...anyCheck, min: Count.optional(), max: Count.optional() })
    .superRefine(bounded),
  z
    .strictObject({
      type: z.literal("row_count_change"),
      ...anyCheck,
      maxDrop: Share.optional(),
      maxGrowth: z.number().min(0).optional(),
    })
    .refine(
      ({ maxDrop, maxGrowth }) => (maxDrop ?? maxGrowth) !== undefined,
      "needs `maxDrop`, `maxGrowth` or both",
    )
    .refine(
      ({ stage }) => stage === "before_publish",
      "compares with the live table, so it must run before the publish",
    ),
  z
    .strictObject({
      type: z.literal("aggregate"),
      ...anyCheck,
      function: z.enum(["sum", "avg", "min", "max", "count", "count_distinct"]),
      column: Identifier,
      min: Bound.optional(),
      max: Bound.optional(),
    })
    .superRefine(bounded),
  z
    .strictObject({
      type: z.literal("reconcile"),
      ...anyCheck,
      to: Identifier,
      column: Identifier.optional(),
      field: Identifier.optional(),
      toWhere: Sql.optional(),
      tolerance: Share.optional(),
    })
    .refine(({ column, field }) => column || !field, "needs the `column` whose sum `field` should match"),
  z
    .strictObject({
      type: z.literal("anomaly"),
      ...anyCheck,
      metric: z.enum(["row_count", "null_rate", "distinct_count"]),
      column: Identifier.optional(),
    })
    .refine(
      ({ metric, column }) => (metric === "row_count") === !column,
      "takes a `column` for `null_rate` and `distinct_count`, and none for `row_count`",
    ),
  z.strictObject({ type: z.literal("sql"), ...rowCheck, query: Sql }),
]);
export type Check = z.output<typeof Check>;
export type CheckOf<Type extends Check["type"]> = Extract<Check, { type: Type }>;
