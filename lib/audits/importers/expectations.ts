import { type Arguments, type CheckInput, lookUp, refuse } from "./rule";
import { type Bounds, expression, listOf, quoted, rangeCheck, rowCountCheck, within } from "./sql";

/** Great Expectations and the dbt_expectations package share names, and differ in these ways. */
export type Expectation = {
  args: Arguments;
  /** The column that an argument names. */
  column(key?: string): string;
  columns(key: string): string[];
  bounds(): Bounds;
  writeBound?: (bound: string | number) => string;
};

type Translate = (expectation: Expectation) => CheckInput;

function aggregate(name: "sum" | "avg" | "min" | "max" | "count_distinct"): Translate {
  return ({ column, bounds, writeBound }) => {
    const { min, max, strictMin, strictMax } = bounds();
    if (strictMin || strictMax) refuse("an `aggregate` check includes its bounds, and this rule does not");
    if (writeBound && [min, max].some((bound) => typeof bound === "string")) refuse("its bounds are SQL");
    return { type: "aggregate", function: name, column: column(), min, max };
  };
}

const exactly = (args: Arguments): Bounds => ({ min: args.number("value"), max: args.number("value") });
const length = (column: string): string => `length(${quoted(column)})`;

const inSet: Translate = ({ args, column }) => ({
  type: "accepted_values",
  column: column(),
  values: args.scalars("value_set"),
});

const EXPECTATIONS: Record<string, Translate> = {
  expect_column_values_to_not_be_null: ({ column }) => ({ type: "not_null", column: column() }),
  expect_column_values_to_be_null: ({ column }) => expression(`${quoted(column())} IS NULL`),
  expect_column_values_to_be_unique: ({ column }) => ({ type: "unique", column: column() }),
  expect_compound_columns_to_be_unique: ({ columns }) => ({
    type: "unique",
    columns: columns("column_list"),
  }),
  expect_column_values_to_be_in_set: inSet,
  expect_column_distinct_values_to_be_in_set: inSet,
  expect_column_values_to_not_be_in_set: ({ args, column }) =>
    expression(`${quoted(column())} NOT IN (${listOf(args.scalars("value_set"))})`),
  expect_column_values_to_be_between: ({ column, bounds, writeBound }) =>
    rangeCheck(column(), bounds(), writeBound),
  expect_column_values_to_match_regex: ({ args, column }) => ({
    type: "pattern",
    column: column(),
    regex: args.text("regex"),
  }),
  expect_column_value_lengths_to_be_between: ({ column, bounds, writeBound }) =>
    expression(within(length(column()), bounds(), writeBound)),
  expect_column_value_lengths_to_equal: ({ args, column }) =>
    expression(within(length(column()), exactly(args))),
  expect_column_pair_values_to_be_equal: ({ column }) =>
    expression(`${quoted(column("column_A"))} = ${quoted(column("column_B"))}`),
  expect_column_pair_values_a_to_be_greater_than_b: ({ args, column }) =>
    expression(
      `${quoted(column("column_A"))} ${args.flag("or_equal") ? ">=" : ">"} ${quoted(column("column_B"))}`,
    ),
  expect_table_row_count_to_be_between: ({ bounds }) => rowCountCheck(bounds()),
  expect_table_row_count_to_equal: ({ args }) => rowCountCheck(exactly(args)),
  expect_column_sum_to_be_between: aggregate("sum"),
  expect_column_mean_to_be_between: aggregate("avg"),
  expect_column_min_to_be_between: aggregate("min"),
  expect_column_max_to_be_between: aggregate("max"),
  expect_column_unique_value_count_to_be_between: aggregate("count_distinct"),
};

const ABOUT_SCHEMA = /_to_exist$|^expect_table_column|_of_type$|_in_type_list$/;

export function translateExpectation(type: string, expectation: Expectation): CheckInput {
  if (ABOUT_SCHEMA.test(type)) refuse("it is about the table's columns, which `schemaChanges` guards");
  const translate = lookUp(EXPECTATIONS, type.toLowerCase());
  return translate ? translate(expectation) : refuse("no check is equivalent to it");
}
