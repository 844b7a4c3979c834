"""Prints the ids that a consumer reads."""

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

rows = QueryBuilder().register("t", DeltaTable("lake/orders")).execute("SELECT id FROM t").read_all()
print(sorted(pa.table(rows)["id"].to_pylist()))
