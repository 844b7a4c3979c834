import { MASK, type Masking, maskRows } from "@/lib/audits/masking";
import type { ColumnProfile, Comparison, RowSample } from "./views";

/** Takes out every value that a definition keeps from view. Counts stay. */
export function maskComparison(comparison: Comparison, table: string, masking: Masking): Comparison {
  const isMasked = (column: string): boolean => masking.isMasked(table, column);
  const mask = (column: string, value: string | null) => (value !== null && isMasked(column) ? MASK : value);
  const maskSample = (sample: RowSample): RowSample => ({ ...sample, rows: maskRows(sample, isMasked) });
  const maskProfile = (column: string, profile: ColumnProfile | null) =>
    profile && {
      ...profile,
      min: masking.samples ? mask(column, profile.min) : null,
      max: masking.samples ? mask(column, profile.max) : null,
    };
  const { key, columns, samples } = comparison;
  return {
    ...comparison,
    columns: columns.map((column) => ({
      ...column,
      masked: column.masked || isMasked(column.name),
      before: maskProfile(column.name, column.before),
      after: maskProfile(column.name, column.after),
    })),
    samples:
      samples && masking.samples
        ? {
            added: maskSample(samples.added),
            removed: maskSample(samples.removed),
            changed: samples.changed.map((row) => ({
              key: row.key.map((value, at) => mask(key?.[at] ?? "", value)),
              changes: row.changes.map(({ column, before, after }) => ({
                column,
                before: mask(column, before),
                after: mask(column, after),
              })),
            })),
          }
        : null,
  };
}
