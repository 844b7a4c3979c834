import { z } from "zod";

const Value = z.string().nullable();

export const ColumnProfile = z.object({
  type: z.string(),
  nulls: z.number(),
  distinct: z.number(),
  /** Null for a type with no order, for a column with no value, and where samples are off. */
  min: Value,
  max: Value,
});
export type ColumnProfile = z.infer<typeof ColumnProfile>;

export const ColumnDiff = z.object({
  name: z.string(),
  masked: z.boolean(),
  /** In how many rows its value changed. Null for a key column, or where there is nothing to compare. */
  changed: z.number().nullable(),
  before: ColumnProfile.nullable(),
  after: ColumnProfile.nullable(),
});
export type ColumnDiff = z.infer<typeof ColumnDiff>;

export const RowSample = z.object({ columns: z.array(z.string()), rows: z.array(z.array(Value)) });
export type RowSample = z.infer<typeof RowSample>;

export const ChangedRow = z.object({
  /** In the order of the table's key. */
  key: z.array(Value),
  changes: z.array(z.object({ column: z.string(), before: Value, after: Value })),
});
export type ChangedRow = z.infer<typeof ChangedRow>;

export const Comparison = z.object({
  /** What rows were paired by. Null where they were compared whole. */
  key: z.array(z.string()).nullable(),
  /** Null for a first publish. */
  rowsBefore: z.number().nullable(),
  rowsAfter: z.number(),
  added: z.number(),
  removed: z.number(),
  changed: z.number(),
  unchanged: z.number(),
  /** What a reader must know to read the counts rightly. */
  notes: z.array(z.string()),
  columns: z.array(ColumnDiff),
  /** Null where the pipeline has `samples: false`, and once they have expired. */
  samples: z.object({ added: RowSample, removed: RowSample, changed: z.array(ChangedRow) }).nullable(),
});
export type Comparison = z.infer<typeof Comparison>;

export const TableDiffView = z.object({
  table: z.string(),
  /** `gone`: the store no longer keeps one of the two versions. */
  state: z.enum(["running", "done", "failed", "gone"]),
  reason: z.string().nullable(),
  /** Null while it waits its turn. */
  startedAt: z.iso.datetime().nullable(),
  finishedAt: z.iso.datetime().nullable(),
  comparison: Comparison.nullable(),
  /** Its sample rows have passed their retention. The counts stay. */
  samplesExpired: z.boolean(),
});
export type TableDiffView = z.infer<typeof TableDiffView>;

export const DiffView = z.object({
  /** Why this publish has no diff, now or at all. */
  unavailable: z.string().nullable(),
  tables: z.array(TableDiffView),
});
export type DiffView = z.infer<typeof DiffView>;
