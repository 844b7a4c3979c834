"""One gated DAG for each pipeline file."""

from collections.abc import Mapping
from typing import Any

from airflow.sdk import DAG, Asset

from .._reports import FilePath
from ..client import Swap
from ..pipeline_files import Pipeline, read_pipelines
from .operators import TidegatePublishOperator, Write
from .sensor import TidegateDecisionSensor


def pipeline_asset(pipeline: str) -> Asset:
    """Updated when the pipeline's gated DAG has published. Schedule its consumers on it."""
    return Asset(f"tidegate.{pipeline}")


def gated_dags(
    source: FilePath,
    *,
    write: Write,
    key: str = "{{ run_id }}",
    swap: Swap | None = None,
    tidegate_conn_id: str | None = None,
    poke_interval: float = 60,
    default_args: Mapping[str, Any] | None = None,
    **dag_args: Any,
) -> dict[str, DAG]:
    """Builds a DAG of two tasks, `write` and `decision`, for each pipeline in a file or a folder.

    A DAG has its pipeline's name, description, owner and tags, and Airflow passes them on to lineage.
    `write` finds the pipeline's name in `attempt.publish.pipeline`. Other arguments go to each `DAG`.
    """
    dags = {}
    for pipeline in read_pipelines(source):
        owner = {"owner": pipeline.owner} if pipeline.owner else {}
        settings: dict[str, Any] = {
            "description": pipeline.description,
            # A second run would start from the same base, and go stale when the first is published.
            "max_active_runs": 1,
            **dag_args,
            "default_args": {**(default_args or {}), **owner},
            "tags": {*_tags_of(pipeline), *dag_args.get("tags", ())},
        }
        with DAG(pipeline.name, **settings) as dag:
            written = TidegatePublishOperator(
                task_id="write",
                pipeline=pipeline.name,
                key=key,
                write=write,
                tidegate_conn_id=tidegate_conn_id,
            )
            TidegateDecisionSensor(
                task_id="decision",
                publish_id=written.output,
                swap=swap,
                poke_interval=poke_interval,
                outlets=[pipeline_asset(pipeline.name)],
                tidegate_conn_id=tidegate_conn_id,
            )
        dags[pipeline.name] = dag
    return dags


def _tags_of(pipeline: Pipeline) -> list[str]:
    return ["tidegate", *pipeline.tags, *([f"tier={pipeline.tier}"] if pipeline.tier else [])]
