import type { NewResult } from "@/lib/model/audits/results";
import type { PlannedCheck } from "./plan";

type Reported = { table: string | null; name: string; type: string; column: string | null };

// Warehouses such as Snowflake give names back in upper case.
const same = (one: string | null, other: string): boolean => one?.toLowerCase() === other.toLowerCase();

function answers(result: Reported, { table, name, check }: PlannedCheck): boolean {
  const column = "column" in check ? check.column : undefined;
  // Without its manifest, dbt tells a test's table and column only in its name.
  if (result.table === null)
    return same(result.name, name) || (!!column && same(result.name, `${check.type}_${table}_${column}`));
  if (!same(result.table, table)) return false;
  return same(result.name, name) || (!!column && result.type === check.type && same(result.column, column));
}

/** For checks that Tidegate cannot run itself: a `missing` result for each that no tool has reported. */
export function unreportedChecks(
  checks: readonly PlannedCheck[],
  reported: readonly Reported[],
): Omit<NewResult, "type">[] {
  return checks
    .filter((planned) => !reported.some((result) => answers(result, planned)))
    .map(({ table, name, check }) => ({
      table,
      name,
      status: "missing",
      blocking: check.severity === "block",
      counted: false,
      message:
        "Tidegate cannot run this check here, and no tool has reported it. Sending its result clears this.",
    }));
}
