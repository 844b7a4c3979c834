"""Stages sample orders with the ids given, checks what was staged, and names that version."""

import json
import os
import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake


def result(kind: str, failed_rows: int) -> dict[str, object]:
    return {
        "name": f"{kind}_id",
        "table": "orders",
        "status": "fail" if failed_rows else "pass",
        "failedRows": failed_rows,
    }


def main() -> None:
    staging = f"lake/staging/{os.environ['TIDEGATE_BRANCH']}"
    write_deltalake(staging, pa.table({"id": pa.array(map(int, sys.argv[1:]), pa.int64())}))

    # One handle is pinned to one Delta version, so the results are of the version that is named.
    staged = DeltaTable(staging)
    ids = pa.table(QueryBuilder().register("t", staged).execute("SELECT * FROM t").read_all())["id"]
    results = [result("not_null", ids.null_count), result("unique", len(ids) - len(ids.unique()))]
    Path("results.json").write_text(json.dumps({"results": results}))
    Path("version.txt").write_text(f"{staging}@{staged.version()}")


if __name__ == "__main__":
    main()
