"""Sample orders in an Iceberg table: `load` is the pipeline, and `read` is a consumer."""

import argparse
import os

import pyarrow as pa
from pyiceberg.catalog import load_catalog

SCHEMA = pa.schema([("order_id", pa.int64()), ("billing_id", pa.string()), ("amount", pa.float64())])

catalog = load_catalog("lake", uri=os.environ.get("CATALOG_URL", "http://127.0.0.1:8181"))


def sample_orders(day: int, unbilled: int) -> pa.Table:
    ids = range(day * 100, day * 100 + 100)
    billing_ids = [None if at < unbilled else f"B-{order_id}" for at, order_id in enumerate(ids)]
    return pa.table([list(ids), billing_ids, [10.0] * len(ids)], schema=SCHEMA)


def load(day: int, unbilled: int) -> None:
    catalog.create_namespace_if_not_exists("finance")
    table = catalog.create_table_if_not_exists("finance.orders", SCHEMA)
    orders, branch = sample_orders(day, unbilled), os.environ["TIDEGATE_BRANCH"]
    if branch in table.refs():
        table.append(orders, branch=branch)
    else:
        # A table that is still empty has no snapshot to branch from, so its first load is staged.
        table.append(orders, branch=None, snapshot_properties={"wap.id": branch})


def read() -> None:
    orders = catalog.load_table("finance.orders").scan().to_arrow()
    print(f"{orders.num_rows} orders, {orders['billing_id'].null_count} with no billing id")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("command", choices=["load", "read"])
parser.add_argument("--day", type=int, default=1, help="which day's 100 orders to load")
parser.add_argument("--unbilled", type=int, default=0, help="how many of them have no billing id")
arguments = parser.parse_args()
if arguments.command == "load":
    load(arguments.day, arguments.unbilled)
else:
    read()
