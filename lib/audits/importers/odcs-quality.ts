import { asText, field } from "../reports/loose";
import { recordOf } from "./dbt-test";
import { Arguments, type CheckInput, isGiven, refuse } from "./rule";
import { type Bounds, expression, listOf, quoted, rowCountCheck, share, within } from "./sql";

export type Element = { table: string; column: string | null };

/** What the measured number must be: inside the bounds, or with `outside` not. */
type Limit = Bounds & { outside?: boolean };

const NONE = { min: undefined, max: undefined };

function limitOf(rule: Arguments): Limit | undefined {
  const one = (key: string, make: (value: number) => Partial<Limit>): Limit[] => {
    const value = rule.number(key);
    return value === undefined ? [] : [{ ...NONE, ...make(value) }];
  };
  const two = (key: string, outside: boolean): Limit[] => {
    if (rule.any(key) === undefined) return [];
    const [min, max] = rule.scalars(key);
    if (typeof min !== "number" || typeof max !== "number") return refuse(`\`${key}\` needs two numbers`);
    return [{ min, max, outside }];
  };
  const [limit, another] = [
    ...one("mustBe", (value) => ({ min: value, max: value })),
    ...one("mustNotBe", (value) => ({ min: value, max: value, outside: true })),
    ...one("mustBeGreaterThan", (min) => ({ min, strictMin: true })),
    ...one("mustBeGreaterOrEqualTo", (min) => ({ min })),
    ...one("mustBeLessThan", (max) => ({ max, strictMax: true })),
    ...one("mustBeLessOrEqualTo", (max) => ({ max })),
    ...two("mustBeBetween", false),
    ...two("mustNotBeBetween", true),
  ];
  return another ? refuse("it has more than one `mustBe…` operator") : limit;
}

/** Fails unless the one number that `query` gives is within the limit. */
function measured(query: string, limit: Limit): CheckInput {
  const holds = `${limit.outside ? "NOT " : ""}(${within("measured", limit)})`;
  const value = `SELECT (\n${query.trim().replace(/;$/, "")}\n) AS measured`;
  return { type: "sql", query: `SELECT measured FROM (${value}) AS rule WHERE (${holds}) IS NOT TRUE` };
}

/** A metric that counts rows: the check for it, and the count as SQL for limits that a check cannot take. */
type Counted = { check: CheckInput; count?: string };

const rowsWhere = (condition: string): string => `count(*) FILTER (WHERE ${condition})`;

function countedBy(metric: string, args: Arguments, { column }: Element): Counted {
  if (metric === "duplicateValues" || metric === "duplicateCount") {
    if (!column) return { check: { type: "unique", columns: args.scalars("properties").map(String) } };
    return {
      check: { type: "unique", column },
      count: `count(${quoted(column)}) - count(DISTINCT ${quoted(column)})`,
    };
  }
  if (!["nullValues", "missingValues", "invalidValues", "validValues"].includes(metric)) {
    refuse(`no check measures \`${metric}\``);
  }
  if (!column) return refuse("it needs a property to apply to");
  const name = quoted(column);
  if (metric === "nullValues")
    return { check: { type: "not_null", column }, count: rowsWhere(`${name} IS NULL`) };
  if (metric === "missingValues") {
    const values = args.any("missingValues") === undefined ? [] : args.scalars("missingValues").map(String);
    const missing = `${name} IS NULL${values.length > 0 ? ` OR CAST(${name} AS text) IN (${listOf(values)})` : ""}`;
    return { check: expression(`NOT (${missing})`), count: rowsWhere(missing) };
  }
  if (args.any("validValues") === undefined)
    return { check: { type: "pattern", column, regex: args.text("pattern") } };
  const values = args.scalars("validValues");
  return {
    check: { type: "accepted_values", column, values },
    count: rowsWhere(`${name} NOT IN (${listOf(values)})`),
  };
}

function libraryCheck(quality: unknown, rule: Arguments, element: Element): CheckInput {
  // Version 3.0 says `rule` for `metric`, and puts `validValues` beside it.
  const metric = rule.optionalText("metric") ?? rule.optionalText("rule") ?? refuse("it names no `metric`");
  const limit =
    limitOf(rule) ?? (metric === "validValues" ? { min: 0, max: 0 } : refuse("it has no `mustBe…` operator"));
  const args = new Arguments({
    validValues: field(quality, "validValues"),
    ...recordOf(field(quality, "arguments")),
  });
  const from = `FROM ${quoted(element.table)}`;
  if (metric === "rowCount") {
    args.finish();
    return limit.outside ? measured(`SELECT count(*) ${from}`, limit) : rowCountCheck(limit);
  }
  const { check, count } = countedBy(metric, args, element);
  args.finish();
  const percent = rule.optionalText("unit")?.toLowerCase() === "percent";
  const isCeiling = !limit.outside && !limit.min && !limit.strictMin && typeof limit.max === "number";
  if (isCeiling && (limit.strictMax ? limit.max === 1 && !percent : limit.max === 0)) return check;
  if (isCeiling && percent && !limit.strictMax) {
    return { ...check, tolerance: share(Number(limit.max) / 100) } as CheckInput;
  }
  if (!count) refuse("for this metric a check can allow only no rows, or up to a percentage of them");
  return measured(`SELECT ${percent ? `100.0 * (${count}) / greatest(count(*), 1)` : count} ${from}`, limit);
}

function sqlCheck(quality: unknown, rule: Arguments, { table, column }: Element): CheckInput {
  const query = (asText(field(quality, "query")) ?? refuse("it has no `query`"))
    .replace(/\$?\{(object|table|model)\}/g, () => quoted(table))
    .replace(/\$?\{(property|column|field)\}/g, () => quoted(column ?? refuse("its query needs a property")));
  const placeholder = /\$\{\w+\}/.exec(query)?.[0];
  if (placeholder) refuse(`its query holds \`${placeholder}\``);
  return measured(query, limitOf(rule) ?? refuse("it has no `mustBe…` operator"));
}

export function translateQuality(quality: unknown, element: Element): CheckInput {
  const rule = new Arguments(recordOf(quality));
  const type = rule.optionalText("type") ?? (isGiven(field(quality, "query")) ? "sql" : "library");
  if (type === "text") refuse("it is prose for people, not a rule that can run");
  if (type === "custom") refuse(`it is written for \`${rule.optionalText("engine") ?? "another engine"}\``);
  const check = (type === "sql" ? sqlCheck : libraryCheck)(quality, rule, element);
  const warns = ["info", "warn", "warning"].includes(rule.optionalText("severity")?.toLowerCase() ?? "");
  const name = rule.optionalText("name") ?? rule.optionalText("id");
  return { ...check, name, severity: warns ? "warn" : undefined };
}
