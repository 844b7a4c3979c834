"""Sample customers and their orders in Nessie: `load` is the pipeline, and `read` is a consumer."""

import argparse
import os
from urllib.parse import quote

import pyarrow as pa
from pyiceberg.catalog import Catalog, load_catalog


def catalog_at(branch: str) -> Catalog:
    """Nessie serves each of its branches as an Iceberg REST catalog."""
    server = os.environ.get("NESSIE_URL", "http://127.0.0.1:19120")
    return load_catalog("nessie", uri=f"{server}/iceberg/{quote(branch, safe='')}")


def load(day: int, orphans: int) -> None:
    customer_ids = list(range(day * 10, day * 10 + 10))
    buyers = [-1 if at < orphans else customer_ids[at % 10] for at in range(100)]
    tables = {
        "customers": pa.table({"id": customer_ids}),
        "orders": pa.table({"order_id": range(day * 100, day * 100 + 100), "customer_id": buyers}),
    }
    catalog = catalog_at(os.environ["TIDEGATE_BRANCH"])
    catalog.create_namespace_if_not_exists("sales")
    for name, rows in tables.items():
        catalog.create_table_if_not_exists(f"sales.{name}", rows.schema).append(rows)


def read() -> None:
    catalog = catalog_at("main")

    def count(name: str) -> int:
        return catalog.load_table(name).scan().count() if catalog.table_exists(name) else 0

    print(f"{count('sales.customers')} customers, {count('sales.orders')} orders")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("command", choices=["load", "read"])
parser.add_argument("--day", type=int, default=1, help="which day's 10 customers and 100 orders to load")
parser.add_argument("--orphans", type=int, default=0, help="how many of the orders have no customer")
arguments = parser.parse_args()
if arguments.command == "load":
    load(arguments.day, arguments.orphans)
else:
    read()
