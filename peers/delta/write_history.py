"""Writes a Delta table with a history, and prints the rows that its own reader sees."""

import json
import sys
from datetime import date

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

folder = sys.argv[1]


def rows(ids, region, **more):
    return pa.table({"id": ids, "region": [region] * len(ids), "day": [date(2026, 1, 2)] * len(ids), **more})


write_deltalake(folder, rows([0], "overwritten"), partition_by=["region", "day"])
write_deltalake(folder, rows([1, 2, 3], "a b/c%20=é"), mode="overwrite")
write_deltalake(folder, rows([4], pa.scalar(None, pa.string())), mode="append")
DeltaTable(folder).create_checkpoint()
DeltaTable(folder).delete("id = 2")
write_deltalake(folder, rows([5], "x", tags=[[{"n": 7}]]), mode="append", schema_mode="merge")

seen = DeltaTable(folder).to_pyarrow_table().sort_by("id").to_pylist()
print(
    json.dumps(
        [[row["id"], row["region"], str(row["day"]), row["tags"] and row["tags"][0]["n"]] for row in seen]
    )
)
