"""Prints the ids that a consumer reads."""

from deltalake import DeltaTable

print(sorted(DeltaTable("lake/orders").to_pyarrow_table()["id"].to_pylist()))
