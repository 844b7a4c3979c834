import type { PromisedColumn } from "@/lib/model/pipelines/columns";
import { portableName } from "@/lib/sql/portable";
import { type Arguments, type CheckInput, lookUp, type Note, refuse } from "./rule";
import { type Bounds, expression, listOf, rangeCheck, rowCountCheck, within } from "./sql";

/** Great Expectations and the dbt_expectations package share names, and differ in these ways. */
export type Expectation = {
  args: Arguments;
  note: Note;
  /** The column that an argument names. */
  column(key?: string): string;
  columns(key: string): string[];
  bounds(): Bounds;
  regex(): string;
  /** Whether NULL is outside every set of values. */
  nullFailsSet?: boolean;
  writeBound?: (bound: string | number) => string;
  /** Whether a pair with one NULL is unexpected, unless `ignore_row_if` leaves it out. */
  nullFailsPair?: boolean;
};

export type Expected = CheckInput | { columns: PromisedColumn[] };

type Translate = (expectation: Expectation) => Expected;

export const promiseOnlyIf = (blocks: boolean, columns: Expected): Expected =>
  blocks ? columns : refuse("it only warns, and a column that is missing from `columns` always blocks");

function aggregate(name: "sum" | "avg" | "min" | "max" | "count_distinct"): Translate {
  return ({ column, bounds, writeBound }) => {
    const { min, max, strictMin, strictMax } = bounds();
    if (strictMin || strictMax) refuse("an `aggregate` check includes its bounds, and this rule does not");
    if (writeBound && [min, max].some((bound) => typeof bound === "string")) refuse("its bounds are SQL");
    return { type: "aggregate", function: name, column: column(), min, max };
  };
}

const refuseIgnoring = (rows: string): never =>
  refuse(`no check has an equivalent of \`ignore_row_if: ${rows}\``);
const exactly = (args: Arguments): Bounds => ({ min: args.number("value"), max: args.number("value") });
const length = (column: string): string => `length(${portableName(column)})`;

const inSet: Translate = ({ args, column, nullFailsSet }) => {
  const values = args.scalars("value_set");
  return nullFailsSet
    ? expression(`coalesce(${portableName(column())} IN (${listOf(values)}), false)`)
    : { type: "accepted_values", column: column(), values };
};

const present = (names: string[]): Expected => ({ columns: names.map((name) => ({ name })) });

const columnsOfSet: Translate = ({ args, columns, note }) => {
  if (args.flag("exact_match", true)) note("a column that it does not list is allowed");
  return present(columns(args.any("column_set") ? "column_set" : "column_list"));
};

function pair({ args, column, nullFailsPair }: Expectation, operator: "=" | ">" | ">="): CheckInput {
  const [a, b] = [portableName(column("column_A")), portableName(column("column_B"))];
  const holds = `${a} ${operator} ${b}`;
  if (!nullFailsPair) return expression(holds);
  const ignored = args.optionalText("ignore_row_if") ?? "both_values_are_missing";
  if (ignored === "either_value_is_missing") return expression(holds);
  if (ignored !== "both_values_are_missing" && ignored !== "neither") refuseIgnoring(ignored);
  const twoNullsPass = ignored !== "neither" || operator === ">=";
  return expression(`coalesce(${holds}, ${twoNullsPass ? `${a} IS NULL AND ${b} IS NULL` : "false"})`);
}

/** Both tools group by the columns, where one NULL is the same as another. */
function compoundUnique({ args, columns }: Expectation): CheckInput {
  const check = { type: "unique", columns: columns("column_list") } as const;
  const ignored = args.optionalText("ignore_row_if") ?? "all_values_are_missing";
  if (ignored === "any_value_is_missing") return check;
  if (ignored === "never") return { ...check, nullsEqual: true };
  if (ignored !== "all_values_are_missing") refuseIgnoring(ignored);
  const where = check.columns.map((name) => `${portableName(name)} IS NOT NULL`).join(" OR ");
  return { ...check, nullsEqual: true, where };
}

const EXPECTATIONS: Record<string, Translate> = {
  expect_column_values_to_not_be_null: ({ column }) => ({ type: "not_null", column: column() }),
  expect_column_values_to_be_null: ({ column }) => expression(`${portableName(column())} IS NULL`),
  expect_column_values_to_be_unique: ({ column }) => ({ type: "unique", column: column() }),
  expect_compound_columns_to_be_unique: compoundUnique,
  expect_column_values_to_be_in_set: inSet,
  expect_column_distinct_values_to_be_in_set: inSet,
  expect_column_values_to_not_be_in_set: ({ args, column }) =>
    expression(`${portableName(column())} NOT IN (${listOf(args.scalars("value_set"))})`),
  expect_column_values_to_be_between: ({ column, bounds, writeBound }) =>
    rangeCheck(column(), bounds(), writeBound),
  expect_column_values_to_match_regex: ({ column, regex }) => ({
    type: "pattern",
    column: column(),
    regex: regex(),
  }),
  expect_column_to_exist: ({ column }) => present([column()]),
  expect_table_columns_to_match_set: columnsOfSet,
  expect_table_columns_to_match_ordered_list: ({ columns, note }) => {
    note("the columns may be in any order, with others among them");
    return present(columns("column_list"));
  },
  expect_column_value_lengths_to_be_between: ({ column, bounds, writeBound }) =>
    expression(within(length(column()), bounds(), writeBound)),
  expect_column_value_lengths_to_equal: ({ args, column }) =>
    expression(within(length(column()), exactly(args))),
  expect_column_pair_values_to_be_equal: (given) => pair(given, "="),
  expect_column_pair_values_a_to_be_greater_than_b: (given) =>
    pair(given, given.args.flag("or_equal") ? ">=" : ">"),
  expect_table_row_count_to_be_between: ({ bounds }) => rowCountCheck(bounds()),
  expect_table_row_count_to_equal: ({ args }) => rowCountCheck(exactly(args)),
  expect_column_sum_to_be_between: aggregate("sum"),
  expect_column_mean_to_be_between: aggregate("avg"),
  expect_column_min_to_be_between: aggregate("min"),
  expect_column_max_to_be_between: aggregate("max"),
  expect_column_unique_value_count_to_be_between: aggregate("count_distinct"),
};

const ABOUT_TYPE = /_of_type$|_in_type_list$/;

export function translateExpectation(type: string, expectation: Expectation): Expected {
  if (ABOUT_TYPE.test(type))
    refuse("it names one engine's own type. Give the column a logical one in `columns`");
  const translate = lookUp(EXPECTATIONS, type.toLowerCase());
  return translate ? translate(expectation) : refuse("no check is equivalent to it");
}
