"""The operators that the example does not use, one DAG for each outcome."""

import json
import os
from pathlib import Path

from airflow.sdk import DAG

from tidegate.airflow import TidegateCommandOperator, TidegateDecisionSensor, TidegateSwapOperator

LAKE = Path(os.environ["LAKE"])
PASSED = json.dumps({"results": [{"name": "not_empty", "status": "pass"}]})
LOAD = f"""echo "$1" > "$TIDEGATE_BRANCH"; echo '{PASSED}' > "$1.json"; echo at=7 > "$TIDEGATE_WATERMARKS_FILE" """
ARGS = {"tidegate_conn_id": "files", "retries": 1}


def swap(publish):
    (LAKE / "live").write_text((LAKE / publish.version).read_text())


with DAG("command", default_args=ARGS):
    written = TidegateCommandOperator(
        task_id="write",
        pipeline="files",
        command=["sh", "-c", LOAD, "load", "{{ run_id }}"],
        cwd=str(LAKE),
        reports=["{{ run_id }}.json"],
    )
    TidegateDecisionSensor(task_id="decision", publish_id=written.output, poke_interval=3)

with DAG("swap", default_args=ARGS):
    TidegateSwapOperator(task_id="swap", pipeline="files", swap=swap)

with DAG("stopped", default_args=ARGS):
    TidegateCommandOperator(
        task_id="write",
        pipeline="files",
        command=["sh", "-c", "trap 'touch ended; exit 0' TERM; touch began; sleep 200 & wait"],
        cwd=str(LAKE),
    )
