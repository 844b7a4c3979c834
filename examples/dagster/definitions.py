"""An asset that is materialized only once Tidegate has published it."""

import os

import dagster as dg
import psycopg

from tidegate import Attempt
from tidegate.dagster import TidegateResource, check_specs


def load(attempt: Attempt) -> None:
    table, since = f"{attempt.branch}.orders", attempt.watermarks["last_id"] or 0
    with psycopg.connect(os.environ["WAREHOUSE_URL"], autocommit=True) as warehouse:
        warehouse.execute(f"CREATE TABLE {table} (id int, amount numeric)")
        warehouse.execute(f"INSERT INTO {table} SELECT id, amount FROM raw.orders WHERE id > %s", [since])
        attempt.propose(last_id=warehouse.execute(f"SELECT max(id) FROM {table}").fetchone()[0])


@dg.asset(
    check_specs=check_specs("orders", ["not_null_amount", "unique_id"]),
    retry_policy=dg.RetryPolicy(max_retries=2, delay=2),
)
def orders(context: dg.AssetExecutionContext, tidegate: TidegateResource):
    yield from tidegate.publish(context, "orders", load)


defs = dg.Definitions(
    assets=[orders],
    jobs=[dg.define_asset_job("publish_orders", [orders])],
    resources={"tidegate": TidegateResource()},
)
