"""Sends RUNS runs of the job JOB with the official client, which the environment configures."""

import sys
from datetime import datetime, timezone

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import (
    DatasetEvent,
    InputDataset,
    Job,
    JobEvent,
    OutputDataset,
    Run,
    RunEvent,
    RunState,
    StaticDataset,
)
from openlineage.client.facet_v2 import documentation_dataset, output_statistics_output_dataset
from openlineage.client.uuid import generate_new_uuid


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


name, runs = sys.argv[1], int(sys.argv[2])
client = OpenLineageClient()
job = Job("python", name)
source = InputDataset("warehouse", f"{name}.注文")
statistics = output_statistics_output_dataset.OutputStatisticsOutputDatasetFacet(rowCount=42)
target = OutputDataset("warehouse", f"{name}.totals", outputFacets={"outputStatistics": statistics})

for _ in range(runs):
    run = Run(str(generate_new_uuid()))
    client.emit(RunEvent(eventType=RunState.START, eventTime=now(), run=run, job=job, inputs=[source]))
    client.emit(RunEvent(eventType=RunState.COMPLETE, eventTime=now(), run=run, job=job, outputs=[target]))

report = Job("python", f"{name}.report")
client.emit(JobEvent(eventTime=now(), job=report, inputs=[InputDataset(target.namespace, target.name)]))
about = documentation_dataset.DocumentationDatasetFacet(description="Totals by day")
described = StaticDataset(target.namespace, target.name, facets={"documentation": about})
client.emit(DatasetEvent(eventTime=now(), dataset=described))
sys.exit(0 if client.close(60) else 1)
