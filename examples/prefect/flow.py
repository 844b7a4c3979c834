"""A flow whose task writes behind the gate. Run it as `python flow.py KEY`."""

import os
import sys

import psycopg
from prefect import flow, task
from prefect.artifacts import create_link_artifact

from tidegate import Attempt, Client, NotPublished


def load(attempt: Attempt) -> None:
    table, since = f"{attempt.branch}.orders", attempt.watermarks["last_id"] or 0
    with psycopg.connect(os.environ["WAREHOUSE_URL"], autocommit=True) as warehouse:
        warehouse.execute(f"CREATE TABLE {table} (id int, amount numeric)")
        warehouse.execute(f"INSERT INTO {table} SELECT id, amount FROM raw.orders WHERE id > %s", [since])
        attempt.propose(last_id=warehouse.execute(f"SELECT max(id) FROM {table}").fetchone()[0])


def is_worth_retrying(task, task_run, state) -> bool:
    """A retry must not replace a version that was blocked or rejected."""
    error = state.result(raise_on_failure=False)
    return not isinstance(error, NotPublished) or error.retryable


@task(retries=2, retry_delay_seconds=2, retry_condition_fn=is_worth_retrying)
def write(key: str) -> str:
    with Client().publish("orders", key=key) as attempt:
        load(attempt)
    create_link_artifact(attempt.publish.url, link_text="Review in Tidegate")
    return attempt.publish.id


@task(retries=2, retry_delay_seconds=30, retry_condition_fn=is_worth_retrying)
def decision(publish_id: str) -> None:
    Client().wait(publish_id)


@flow
def orders(key: str) -> None:
    decision(write(key))


if __name__ == "__main__":
    orders(sys.argv[1])
