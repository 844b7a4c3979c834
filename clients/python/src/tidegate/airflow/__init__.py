"""Tidegate for Airflow 3. Install the package with its `airflow` extra."""

from .dags import gated_dags, pipeline_asset
from .hook import TidegateHook
from .operators import TidegateCommandOperator, TidegatePublishOperator, TidegateSwapOperator, Write
from .sensor import TidegateDecisionSensor

__all__ = [
    "TidegateCommandOperator",
    "TidegateDecisionSensor",
    "TidegateHook",
    "TidegatePublishOperator",
    "TidegateSwapOperator",
    "Write",
    "gated_dags",
    "pipeline_asset",
]
