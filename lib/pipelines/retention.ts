import { z } from "zod";
import { Duration } from "@/lib/platform/duration";

export const Retention = z.strictObject({
  /** How long a branch may stay open with no submit. */
  writing: Duration.default("24h"),
  /** How long a publish may stay blocked, pending or stale. */
  waiting: Duration.default("7d"),
  /** A version is released once it is this old, or once this many newer ones are kept. */
  age: Duration.default("7d"),
  versions: z.number().int().min(1).max(10_000).default(10),
  /** How many rollbacks in a row stay possible, whatever `age` and `versions` say. */
  rollbacks: z.number().int().min(1).max(10_000).default(2),
});
export type Retention = z.output<typeof Retention>;

export const retentionOf = ({ retention }: { retention?: Retention }): Retention =>
  retention ?? Retention.parse({});
