"""An Airflow DAG for each file in pipelines/, with the gate between its load and its consumers."""

from datetime import timedelta
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import Context

from tidegate import Attempt
from tidegate.airflow import gated_dags


def load(attempt: Attempt, context: Context) -> None:
    """Copies the new rows of the raw table that has the pipeline's name."""
    warehouse = PostgresHook("warehouse")
    source, table = f"raw.{attempt.publish.pipeline}", f"{attempt.branch}.{attempt.publish.pipeline}"
    since = attempt.watermarks["last_id"] or 0
    warehouse.run(f"CREATE TABLE {table} (id int, amount numeric)")
    warehouse.run(f"INSERT INTO {table} SELECT id, amount FROM {source} WHERE id > %s", parameters=[since])
    attempt.propose(last_id=warehouse.get_first(f"SELECT max(id) FROM {table}")[0])


globals().update(
    gated_dags(
        Path(__file__).with_name("pipelines"),
        write=load,
        tidegate_conn_id="tidegate",
        poke_interval=10,
        default_args={"retries": 2, "retry_delay": timedelta(seconds=5)},
    )
)
