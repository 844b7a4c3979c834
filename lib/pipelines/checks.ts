import { z } from "zod";
import { Duration } from "@/lib/platform/duration";

/** The name of a table or a column, exactly as the store has it. */
export const Identifier = z.string().min(1).max(255);

const Sql = z.string().trim().min(1).max(100_000);
const Share = z.number().min(0).max(1, "must be a share from 0 to 1, such as 0.01 for 1%");
const Bound = z.union([z.number(), z.string().min(1)]);

const anyCheck = {
  name: z.string().min(1).max(200).optional(),
  severity: z.enum(["block", "warn"]).default("block"),
};
const rowCheck = { ...anyCheck, tolerance: Share.optional() };
const columnCheck = { ...rowCheck, column: Identifier };

export const Check = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("not_null"), ...columnCheck }),
  z.strictObject({ type: z.literal("unique"), ...columnCheck }),
  z.strictObject({
    type: z.literal("accepted_values"),
    ...columnCheck,
    values: z.array(z.union([z.string(), z.number(), z.boolean()])).min(1),
  }),
  z.strictObject({ type: z.literal("relationships"), ...columnCheck, to: Identifier, field: Identifier }),
  z
    .strictObject({ type: z.literal("range"), ...columnCheck, min: Bound.optional(), max: Bound.optional() })
    .refine(({ min, max }) => min !== undefined || max !== undefined, "needs `min`, `max` or both"),
  z.strictObject({ type: z.literal("expression"), ...rowCheck, sql: Sql }),
  z.strictObject({ type: z.literal("freshness"), ...anyCheck, column: Identifier, within: Duration }),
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
    ),
  z.strictObject({ type: z.literal("sql"), ...rowCheck, query: Sql }),
]);
export type Check = z.output<typeof Check>;
