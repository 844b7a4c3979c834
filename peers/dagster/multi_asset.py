"""Materializes one day of two assets that share a publish, and prints what Dagster recorded."""

import json
import os

import dagster as dg
import psycopg

from tidegate.dagster import TidegateResource, check_specs


def load(attempt):
    with psycopg.connect(os.environ["WAREHOUSE_URL"]) as warehouse:
        warehouse.execute(f"CREATE TABLE {attempt.branch}.orders AS SELECT 1 AS id")
        warehouse.execute(f"CREATE TABLE {attempt.branch}.refunds AS SELECT NULL::int AS id")


@dg.multi_asset(
    specs=[dg.AssetSpec("orders"), dg.AssetSpec("refunds")],
    partitions_def=dg.StaticPartitionsDefinition(["monday"]),
    check_specs=[
        *check_specs("orders", ["no such check"], table="orders"),
        *check_specs("refunds", ["has an id"], table="refunds"),
    ],
)
def sales(context: dg.AssetExecutionContext, tidegate: TidegateResource):
    yield from tidegate.publish(context, "sales", load)


resource = TidegateResource(token_variable="SALES_TOKEN")
result = dg.materialize([sales], partition_key="monday", resources={"tidegate": resource})
checks = {
    f"{one.asset_key.to_user_string()}.{one.check_name}": "passed" if one.passed else one.severity.value
    for one in result.get_asset_check_evaluations()
}
materialized = len(result.get_asset_materialization_events())
print(json.dumps({"run": result.run_id, "checks": checks, "materialized": materialized}))
