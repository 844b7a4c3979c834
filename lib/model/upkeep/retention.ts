import { z } from "zod";

/** How long each is kept after it arrived, such as `90d`. Null is for ever. */
export const RetentionView = z.object({
  events: z.string().nullable(),
  runs: z.string().nullable(),
  samples: z.string().nullable(),
});
export type RetentionView = z.infer<typeof RetentionView>;
