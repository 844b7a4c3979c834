import type { NewResult } from "@/lib/model/audits/results";
import { mentions } from "@/lib/model/common/mentions";
import { plural } from "@/lib/model/common/text";
import type { Definition } from "@/lib/model/pipelines/definition";
import { tablesById } from "@/lib/model/pipelines/table-id";
import type { PlannedCheck } from "./plan";
import { setsRowsAside } from "./quarantine";

// A delta's checks judge its rows as the live table would store them, which a trial write tells. Only the
// checks that send rows to quarantine come before that trial, since the table may refuse those very rows.

export function quarantineChecks(definition: Definition, checks: readonly PlannedCheck[]): PlannedCheck[] {
  const tables = tablesById(definition);
  return checks.filter(
    ({ table, check }) =>
      setsRowsAside(check) && tables.some(({ name, quarantine }) => name === table && quarantine),
  );
}

const isFor = (result: NewResult) => (other: { table: string | null; name: string }) =>
  other.table === result.table && other.name === result.name;

/**
 * The results on the stored rows, with those of the quarantine's checks as they were `asWritten`. A row
 * that fails one of these only as it is stored would go live, so it blocks whatever the tolerance.
 */
export function withQuarantine(
  asStored: readonly NewResult[],
  quarantining: readonly PlannedCheck[],
  asWritten: readonly NewResult[] = [],
): NewResult[] {
  return asStored.map((result) => {
    if (!quarantining.some(isFor(result)) || result.status === "error") return result;
    const earlier = asWritten.find(isFor(result));
    if (earlier?.status === "fail") return earlier;
    if (!result.failedRows) return earlier?.status === "pass" ? earlier : result;
    const message = `${plural(result.failedRows, "row")} would fail only once in the live table, and so cannot be set aside.`;
    return { ...result, status: "fail", message };
  });
}

const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [String(value)];

/** Whether a blocking check may read a column of this name. In SQL, any mention counts. */
export function isChecked(checks: readonly PlannedCheck[], column: string): boolean {
  return checks.some(
    ({ check }) => check.severity === "block" && textsIn(check).some((text) => mentions(text, [column])),
  );
}
