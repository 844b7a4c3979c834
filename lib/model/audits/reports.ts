import { z } from "zod";
import { ResultView } from "./results";

/** A result that a tool reported for a pipeline, outside any publish. */
export const ObservedResultView = ResultView.pick({
  name: true,
  table: true,
  column: true,
  status: true,
  failedRows: true,
  totalRows: true,
  message: true,
  at: true,
}).extend({ id: z.string(), format: z.string() });
export type ObservedResultView = z.infer<typeof ObservedResultView>;
