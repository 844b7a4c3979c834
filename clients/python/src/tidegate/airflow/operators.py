import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from airflow.providers.standard.hooks.subprocess import SubprocessHook
from airflow.sdk import BaseOperator, Context

from ..attempt import Attempt
from ..client import Client, Swap
from ..errors import TidegateError
from ..publish import Publish
from ..watermarks import Proposal
from ._task import ReviewLink, failing_for_good, lineage_of
from .hook import TidegateHook

#: Writes to `attempt.branch`.
Write = Callable[[Attempt, Context], object]

# The same for every try of a task instance, and for no other.
_DEFAULT_KEY = (
    "{{ ti.dag_id }}/{{ ti.task_id }}/{{ run_id }}"
    "{% if ti.map_index is not none and ti.map_index >= 0 %}/{{ ti.map_index }}{% endif %}"
)


class _GatedOperator(BaseOperator):
    """Opens, writes and submits in one task. Were they apart, a retry would write into a used branch."""

    template_fields: Sequence[str] = ("pipeline", "key", "reports", "watermarks")
    operator_extra_links = (ReviewLink(),)

    def __init__(
        self,
        *,
        pipeline: str,
        key: str = _DEFAULT_KEY,
        reports: Sequence[str] = (),
        watermarks: Mapping[str, Proposal] | None = None,
        backfill: bool = False,
        tidegate_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.pipeline = pipeline
        self.key = key
        self.reports = [reports] if isinstance(reports, str) else reports
        self.watermarks = watermarks
        self.backfill = backfill
        self.tidegate_conn_id = tidegate_conn_id
        self._client: Client | None = None
        self._attempt: Attempt | None = None

    @property
    def publish(self) -> Publish | None:
        return self._attempt.publish if self._attempt else None

    def _write(self, attempt: Attempt, context: Context) -> None:
        raise NotImplementedError

    def _report_files(self) -> list[Path]:
        return [Path(file) for file in self.reports]

    def execute(self, context: Context) -> str:
        """Returns the publish's id once it is live or waits for a person."""
        # Kept for `on_kill`, when Airflow may no longer hand out connections.
        self._client = TidegateHook(self.tidegate_conn_id).get_conn()
        publishing = self._client.publish(
            self.pipeline, key=str(self.key), reports=self._report_files(), backfill=self.backfill
        )
        with failing_for_good(can_write_again=True), publishing as attempt:
            self._attempt = attempt
            if attempt.needed:
                attempt.propose(**(self.watermarks or {}))
                self._write(attempt, context)
        return attempt.publish.id

    def on_kill(self) -> None:
        # Airflow lets the task run on after this, and a task that was stopped must not publish.
        if self._client and self.publish and self.publish.state == "writing":
            try:
                self._client.abandon(self.publish, "Airflow stopped the task.")
            except TidegateError as error:
                self.log.warning("Could not abandon %s: %s", self.publish.url, error)

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> Any:
        return lineage_of(self.publish)


class TidegatePublishOperator(_GatedOperator):
    """Calls `write(attempt, context)` behind the gate."""

    def __init__(self, *, write: Write, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.write = write

    def _write(self, attempt: Attempt, context: Context) -> None:
        self.write(attempt, context)


class TidegateCommandOperator(_GatedOperator):
    """Runs a command behind the gate, with no shell and with the variables of `tidegate run`."""

    template_fields: Sequence[str] = (*_GatedOperator.template_fields, "command", "cwd", "env")

    def __init__(
        self,
        *,
        command: Sequence[str],
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if isinstance(command, str):
            raise TypeError('`command` must be a list, such as ["dbt", "build"].')
        self.command = command
        self.cwd = cwd
        self.env = env
        self._process: SubprocessHook | None = None

    def _report_files(self) -> list[Path]:
        return [Path(self.cwd or ".", file) for file in self.reports]

    def _write(self, attempt: Attempt, context: Context) -> None:
        self._process = SubprocessHook()
        with attempt.environment() as variables:
            env = {**os.environ, **(self.env or {}), **variables}
            ended = self._process.run_command(list(self.command), env=env, cwd=self.cwd or os.getcwd())
            if ended.exit_code != 0:
                raise TidegateError(f"`{self.command[0]}` exited with code {ended.exit_code}.")

    def on_kill(self) -> None:
        # First, since a command that exits with 0 on SIGTERM would otherwise be submitted.
        super().on_kill()
        if self._process and self._process.sub_process and self._process.sub_process.poll() is None:
            self._process.send_sigterm()


class TidegateSwapOperator(BaseOperator):
    """For an external store, on a schedule: makes the publish or rollback that awaits, and confirms it."""

    template_fields: Sequence[str] = ("pipeline",)
    operator_extra_links = (ReviewLink(),)

    def __init__(
        self, *, pipeline: str, swap: Swap, tidegate_conn_id: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.pipeline = pipeline
        self.swap = swap
        self.tidegate_conn_id = tidegate_conn_id
        self.publish: Publish | None = None

    def execute(self, context: Context) -> str | None:
        self.publish = TidegateHook(self.tidegate_conn_id).get_conn().swap(self.pipeline, self.swap)
        return self.publish.id if self.publish else None

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> Any:
        return lineage_of(self.publish)
