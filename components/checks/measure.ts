import { formatDuration, formatNumber } from "@/components/ui/format";
import type { PastResult } from "@/lib/client/checks";

export type Measure = {
  label: string;
  of: (result: PastResult) => number | null;
  format: (value: number) => string;
};

const FAILING_ROWS: Measure = {
  label: "Failing rows",
  of: ({ failedRows }) => failedRows,
  format: formatNumber,
};

/** A share such as a null rate would round to 0 in two decimals. */
const precisely = (value: number): string =>
  Math.abs(value) < 1 ? value.toLocaleString("en-US", { maximumSignificantDigits: 3 }) : formatNumber(value);

/** What a check's results measure: a value of their own, or else their failing rows. */
export function measureOf(results: PastResult[]): Measure | undefined {
  const measured = results.find(({ value }) => value !== null);
  if (!measured) return results.some(({ failedRows }) => failedRows !== null) ? FAILING_ROWS : undefined;
  const of = ({ value }: PastResult) => value;
  if (measured.type === "freshness") return { label: "Age of the newest row", of, format: formatDuration };
  return { label: measured.type.startsWith("row_count") ? "Rows" : "Measured value", of, format: precisely };
}
