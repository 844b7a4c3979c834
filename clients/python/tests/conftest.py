"""`npm run test:peers -- python` starts the server and the warehouse that these fixtures use."""

import json
import os
import secrets
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest

from tidegate import Client


def admin(method, route, body=None):
    request = urllib.request.Request(
        f"{os.environ['TEST_TIDEGATE_URL']}/api/v1{route}",
        method=method,
        data=body and json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {os.environ['TEST_ADMIN_TOKEN']}"},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


class Pipeline:
    """A pipeline with a target of its own, and a client with its token."""

    def __init__(self, **definition):
        self.name = f"pipeline_{secrets.token_hex(4)}"
        defaults = {"name": self.name, "store": "warehouse", "target": self.name, "approval": "auto"}
        tables = [{"name": "orders", "key": ["id"]}]
        admin("PUT", f"/pipelines/{self.name}", {**defaults, "tables": tables, **definition})
        self.token = admin("POST", "/tokens", {"name": self.name, "pipelines": [self.name]})["token"]
        self.client = Client(os.environ["TEST_TIDEGATE_URL"], self.token)

    def publish(self, key="monday", **options):
        return self.client.publish(self.name, key=key, **options)

    def write(self, branch, *ids):
        self._sql(f"CREATE TABLE {branch}.orders AS SELECT unnest(%s::int[]) AS id", [list(ids)])

    def live(self):
        if self._sql("SELECT to_regclass(%s)", [f"{self.name}.orders"]) == [None]:
            return []
        return self._sql(f"SELECT id FROM {self.name}.orders ORDER BY 1", [])

    def attempts(self):
        return admin("GET", f"/pipelines/{self.name}/publishes?order=oldest")["items"]

    def states(self):
        return [attempt["state"] for attempt in self.attempts()]

    def act(self, publish, action, **body):
        admin("POST", f"/publishes/{publish.id}/{action}", {"evidence": publish.raw["evidence"], **body})

    def _sql(self, text, values):
        with psycopg.connect(os.environ["TEST_WAREHOUSE_URL"]) as connection:
            cursor = connection.execute(text, values)
            return [row[0] for row in cursor] if cursor.description else None


@pytest.fixture
def define():
    return Pipeline


@pytest.fixture
def serve():
    """Starts a server whose `answer(request, body)` gives (status, headers, body), or None to hang up."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                reply = answer(self, self.rfile.read(int(self.headers["Content-Length"] or 0)))
                if reply:
                    status, headers, body = reply
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
