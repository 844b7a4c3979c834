import { z } from "zod";
import { Identifier } from "./checks";

/** Types that mean the same on every store. */
export const LogicalType = z.enum([
  "string",
  "integer",
  "number",
  "boolean",
  "date",
  "timestamp",
  "time",
  "binary",
  "array",
  "object",
]);
export type LogicalType = z.output<typeof LogicalType>;

export const PromisedColumn = z.strictObject({
  name: Identifier.describe("The column's name, exactly as the store has it."),
  type: LogicalType.optional().describe("Its logical type. With none, it only has to be there."),
});
export type PromisedColumn = z.output<typeof PromisedColumn>;

export const MOST_COLUMNS = 2000;

export const PromisedColumns = z
  .array(PromisedColumn)
  .max(MOST_COLUMNS, `is past the limit of ${MOST_COLUMNS} columns`)
  .superRefine((columns, context) => {
    for (const [at, { name }] of columns.entries()) {
      if (columns.findIndex((column) => column.name === name) < at)
        context.addIssue({ code: "custom", path: [at, "name"], message: `\`${name}\` is listed twice` });
    }
  });
