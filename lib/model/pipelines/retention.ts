import { z } from "zod";
import { Duration } from "../common/duration";

const Count = z.number().int().min(1).max(10_000);

export const Retention = z.strictObject({
  writing: Duration.default("24h").describe("How long a branch may stay open with no submit."),
  waiting: Duration.default("7d").describe("How long a publish may stay blocked, pending or stale."),
  age: Duration.default("7d").describe("A version is released once it is this old."),
  versions: Count.default(10).describe("A version is released once this many newer ones are kept."),
  rollbacks: Count.default(2).describe(
    "How many rollbacks in a row stay possible, whatever `age` and `versions` say.",
  ),
});
export type Retention = z.output<typeof Retention>;

export const retentionOf = ({ retention }: { retention?: Retention }): Retention =>
  retention ?? Retention.parse({});
