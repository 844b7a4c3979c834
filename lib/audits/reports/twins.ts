import type { NewResult } from "../results";
import { bareTable, groupBy } from "./loose";

type Test = Pick<NewResult, "name" | "table" | "column" | "type" | "status">;

const fold = (name: string | null | undefined): string => (name ?? "").replaceAll('"', "").toLowerCase();
const tableOf = ({ table }: Test): string => fold(table && bareTable(table));
const passed = ({ status }: Test): boolean => status === "pass";

/**
 * The assertions that repeat one of these dbt results of the same run. A dbt result stands for one
 * assertion at most, and a pass never stands for a failure.
 */
export function twinsAmong<Assertion extends Test>(
  assertions: readonly Assertion[],
  dbtResults: readonly Test[],
): Set<Assertion> {
  const unclaimed = groupBy(dbtResults, tableOf);
  const claim = (table: string, isSame: (test: Test) => boolean): boolean => {
    const tests = unclaimed.get(table) ?? [];
    const at = tests.findIndex(isSame);
    return at >= 0 && tests.splice(at, 1).length > 0;
  };
  const isTwin = (assertion: Assertion): boolean => {
    const agrees = (test: Test): boolean => passed(test) === passed(assertion);
    // The integration has named an assertion after the test, and in other versions after its type.
    const byName = (test: Test): boolean =>
      agrees(test) && [assertion.name, assertion.type].includes(test.name);
    const byType = (test: Test): boolean =>
      agrees(test) && test.type === assertion.type && fold(test.column) === fold(assertion.column);
    const table = tableOf(assertion);
    // Without its manifest, a dbt result knows neither its table nor its column, but its name spells both.
    const spelled = fold(`${assertion.type}_${table}_${assertion.column}`);
    const bySpelling = (test: Test): boolean => agrees(test) && fold(test.name).split("__")[0] === spelled;
    return claim(table, byName) || claim(table, byType) || claim("", byName) || claim("", bySpelling);
  };
  return new Set(assertions.filter(isTwin));
}
