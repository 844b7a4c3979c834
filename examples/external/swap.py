#!/usr/bin/env python3
"""Makes the publish or the rollback that Tidegate asks for, as one commit to the live Delta table."""

import os

from deltalake import CommitProperties, DeltaTable, QueryBuilder, write_deltalake

LIVE = "lake/orders"


def commit_with(receipt: str) -> int | None:
    if not DeltaTable.is_deltatable(LIVE):
        return None
    history = DeltaTable(LIVE).history()
    return next((commit["version"] for commit in history if commit.get("tidegate") == receipt), None)


def publish(commit: CommitProperties) -> None:
    staging, _, version = os.environ["TIDEGATE_VERSION"].rpartition("@")
    staged = DeltaTable(staging, version=int(version))
    rows = QueryBuilder().register("t", staged).execute("SELECT * FROM t").read_all()
    write_deltalake(LIVE, rows, mode="overwrite", commit_properties=commit)


def roll_back(publish_id: str, commit: CommitProperties) -> None:
    published = commit_with(f"publish {publish_id}")
    if published is None:
        raise SystemExit(f"The log of {LIVE} no longer holds publish {publish_id}.")
    if published == 0:
        DeltaTable(LIVE).delete(commit_properties=commit)
    else:
        DeltaTable(LIVE).restore(published - 1, commit_properties=commit)


def main() -> None:
    operation, publish_id = os.environ["TIDEGATE_OPERATION"], os.environ["TIDEGATE_PUBLISH_ID"]
    # The receipt makes a second run harmless, as after a crash between the commit and its confirmation.
    receipt = f"{operation} {publish_id}"
    if commit_with(receipt) is not None:
        return
    commit = CommitProperties(custom_metadata={"tidegate": receipt})
    if operation == "publish":
        publish(commit)
    else:
        roll_back(publish_id, commit)


if __name__ == "__main__":
    main()
