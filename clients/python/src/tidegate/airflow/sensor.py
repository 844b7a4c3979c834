from collections.abc import Sequence
from typing import Any

from airflow.sdk import BaseSensorOperator, Context, XComArg

from ..client import Swap
from ..errors import NotPublished, Undecided, Unreachable
from ..publish import Publish
from ._task import ReviewLink, failing_for_good, lineage_of
from .hook import TidegateHook


class TidegateDecisionSensor(BaseSensorOperator):
    """Succeeds once a publish is live, and fails once it is blocked, rejected or otherwise ended.

    Between looks it is rescheduled, so it holds no worker and needs no triggerer.
    """

    template_fields: Sequence[str] = ("publish_id",)
    operator_extra_links = (ReviewLink(),)

    def __init__(
        self,
        *,
        publish_id: str | XComArg,
        swap: Swap | None = None,
        tidegate_conn_id: str | None = None,
        mode: str = "reschedule",
        **kwargs: Any,
    ) -> None:
        super().__init__(mode=mode, **kwargs)
        self.publish_id = publish_id
        self.swap = swap
        self.tidegate_conn_id = tidegate_conn_id
        self.publish: Publish | None = None

    def poke(self, context: Context) -> bool:
        client = TidegateHook(self.tidegate_conn_id).get_conn()
        with failing_for_good(can_write_again=False):
            try:
                self.publish = client.wait(str(self.publish_id), timeout=0, swap=self.swap)
            except Undecided as error:
                self.publish = error.publish
            except NotPublished as error:
                self.publish = error.publish
                raise
            except Unreachable as error:
                # A wait of days will meet a restart of the server.
                self.log.warning("%s", error)
                return False
        return self.publish.state == "published"

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> Any:
        return lineage_of(self.publish)
