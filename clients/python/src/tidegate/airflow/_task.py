"""What every task that handles a publish shares: its link, its lineage and how it fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from airflow.sdk import BaseOperatorLink
from airflow.sdk.exceptions import AirflowFailException

from ..errors import NotPublished
from ..publish import Publish


class ReviewLink(BaseOperatorLink):
    name = "Review in Tidegate"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        # Airflow asks on the worker as the task ends, and keeps the answer.
        publish: Publish | None = operator.publish
        return publish.url if publish else ""


def lineage_of(publish: Publish | None) -> Any:
    """Tags the run with its publish.

    It names no dataset, since Airflow would then leave out those that it learns from hooks and inlets.
    """
    from airflow.providers.openlineage.extractors import OperatorLineage
    from openlineage.client.facet_v2 import tags_run

    if publish is None:
        return OperatorLineage()
    ids = {"publish": publish.id, "pipeline": publish.pipeline, "key": publish.key}
    tags = [tags_run.TagsRunFacetFields(f"tidegate.{name}", value, "TIDEGATE") for name, value in ids.items()]
    return OperatorLineage(run_facets={"tags": tags_run.TagsRunFacet(tags=tags)})


@contextmanager
def failing_for_good(*, can_write_again: bool) -> Iterator[None]:
    """Spends no retry on an outcome that a retry cannot, or must not, change."""
    try:
        yield
    except NotPublished as error:
        if can_write_again and error.retryable:
            raise
        raise AirflowFailException(str(error)) from error
