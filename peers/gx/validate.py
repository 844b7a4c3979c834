"""Validates the dirty table with Great Expectations, and saves the suite and the results as a user would."""

import json
from datetime import date
from pathlib import Path

import great_expectations as gx
import great_expectations.expectations as gxe
from great_expectations.expectations.row_conditions import Column

PAID = Column("status") == "paid"

# A description is how the test finds one expectation in the suite and in the results.
EXPECTATIONS: dict[str, gxe.Expectation] = {
    "not null": gxe.ExpectColumnValuesToNotBeNull(column="billing_id"),
    "not null, clean": gxe.ExpectColumnValuesToNotBeNull(column="line"),
    "not null, a warning": gxe.ExpectColumnValuesToNotBeNull(column="email", severity="warning"),
    "not null, mostly just met": gxe.ExpectColumnValuesToNotBeNull(column="status", mostly=0.95),
    "not null, with a condition": gxe.ExpectColumnValuesToNotBeNull(column="customer_id", row_condition=PAID),
    "not null, with two conditions": gxe.ExpectColumnValuesToNotBeNull(
        column="billing_id", row_condition=PAID & (Column("line") > 10)
    ),
    "not null, with either condition": gxe.ExpectColumnValuesToNotBeNull(
        column="email", row_condition=Column("status").is_in(["open", "lost"]) | Column("amount").is_null()
    ),
    "null": gxe.ExpectColumnValuesToBeNull(column="discount"),
    "unique": gxe.ExpectColumnValuesToBeUnique(column="id"),
    "unique, clean but for nulls": gxe.ExpectColumnValuesToBeUnique(column="billing_id"),
    "compound unique": gxe.ExpectCompoundColumnsToBeUnique(column_list=["id", "line"]),
    "compound unique, repeats with a null": gxe.ExpectCompoundColumnsToBeUnique(
        column_list=["billing_id", "discount"]
    ),
    "in set": gxe.ExpectColumnValuesToBeInSet(column="status", value_set=["paid", "open"]),
    "not in set": gxe.ExpectColumnValuesToNotBeInSet(column="status", value_set=["lost"]),
    "distinct in set": gxe.ExpectColumnDistinctValuesToBeInSet(column="status", value_set=["paid", "open"]),
    "between": gxe.ExpectColumnValuesToBeBetween(column="amount", min_value=0, max_value=450),
    "between, strict": gxe.ExpectColumnValuesToBeBetween(column="amount", min_value=0, strict_min=True),
    "between dates": gxe.ExpectColumnValuesToBeBetween(column="ordered_on", max_value=date(2026, 6, 30)),
    "regex": gxe.ExpectColumnValuesToMatchRegex(column="email", regex="@"),
    "regex, mostly just met": gxe.ExpectColumnValuesToMatchRegex(
        column="email", regex=r"\.com$", mostly=0.89
    ),
    "regex, mostly just missed": gxe.ExpectColumnValuesToMatchRegex(
        column="email", regex="^user", mostly=0.9
    ),
    "lengths": gxe.ExpectColumnValueLengthsToBeBetween(column="billing_id", min_value=5, max_value=9),
    "length": gxe.ExpectColumnValueLengthsToEqual(column="status", value=4),
    "pair equal": gxe.ExpectColumnPairValuesToBeEqual(column_A="id", column_B="line"),
    "pair equal, nulls aside": gxe.ExpectColumnPairValuesToBeEqual(
        column_A="line", column_B="id", ignore_row_if="either_value_is_missing"
    ),
    "pair greater": gxe.ExpectColumnPairValuesAToBeGreaterThanB(column_A="amount", column_B="discount"),
    "row count": gxe.ExpectTableRowCountToEqual(value=200),
    "row count between": gxe.ExpectTableRowCountToBeBetween(min_value=201),
    "sum": gxe.ExpectColumnSumToBeBetween(column="discount", min_value=170, max_value=170),
    "mean": gxe.ExpectColumnMeanToBeBetween(column="amount", max_value=100),
    "min": gxe.ExpectColumnMinToBeBetween(column="amount", min_value=0),
    "max": gxe.ExpectColumnMaxToBeBetween(column="amount", max_value=450),
    "distinct count": gxe.ExpectColumnUniqueValueCountToBeBetween(column="status", min_value=4, max_value=4),
    "query": gxe.UnexpectedRowsExpectation(unexpected_rows_query="SELECT * FROM {batch} WHERE amount < 0"),
    "absent column": gxe.ExpectColumnValuesToNotBeNull(column="absent"),
}


def main() -> None:
    context = gx.get_context(mode="file", project_root_dir=".")
    source = context.data_sources.add_postgres("warehouse", connection_string="${WAREHOUSE_URL}")
    asset = source.add_table_asset("dirty orders", table_name="orders")
    suite = gx.ExpectationSuite(name="orders_suite")
    for description, expectation in EXPECTATIONS.items():
        expectation.description = description
        suite.add_expectation(expectation)
    definition = gx.ValidationDefinition(
        name="orders", data=asset.add_batch_definition_whole_table("all"), suite=context.suites.add(suite)
    )
    checkpoint = gx.Checkpoint(
        name="nightly", validation_definitions=[context.validation_definitions.add(definition)]
    )
    result = context.checkpoints.add(checkpoint).run()

    (validation,) = result.run_results.values()
    Path("validation.json").write_text(json.dumps(validation.to_json_dict()))
    Path("checkpoint.json").write_text(result.describe())


if __name__ == "__main__":
    main()
