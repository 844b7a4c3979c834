import { z } from "zod";

export const SampleView = z.object({
  /** `incomplete` while it loads, and after a load or a removal that was interrupted. */
  state: z.enum(["absent", "incomplete", "loaded"]),
  /** The sample warehouse's database, on the server that holds Tidegate's own. */
  database: z.string().nullable(),
  pipelines: z.array(z.string()),
});
export type SampleView = z.infer<typeof SampleView>;
