from airflow.sdk import BaseHook

from ..client import Client
from ..errors import TidegateError


class TidegateHook(BaseHook):
    """A client for an HTTP connection whose password is the token.

    With no connection, it takes TIDEGATE_URL and TIDEGATE_TOKEN from the worker.
    """

    def __init__(self, tidegate_conn_id: str | None = None) -> None:
        super().__init__()
        self.tidegate_conn_id = tidegate_conn_id

    def get_conn(self) -> Client:
        if self.tidegate_conn_id is None:
            return Client()
        connection = self.get_connection(self.tidegate_conn_id)
        # The client would fill either from the environment, and so might send a token to another server.
        if not connection.host or not connection.password:
            raise TidegateError(
                f"Connection `{self.tidegate_conn_id}` needs Tidegate's address as its host, "
                "and a token as its password."
            )
        url = connection.host
        if "://" not in url:
            is_secure = "https" in (connection.schema, connection.conn_type)
            url = f"{'https' if is_secure else 'http'}://{url}"
        return Client(f"{url}:{connection.port}" if connection.port else url, connection.password)
