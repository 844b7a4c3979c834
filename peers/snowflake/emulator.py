"""fakesnow on a loopback port, with results as the Node client reads them. It patches internals, so pin the version."""

import datetime as dt
import gzip
import json
import socket
import time
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import duckdb
import stand_ins
import uvicorn
from fakesnow import transforms
from fakesnow.cursor import FakeSnowflakeCursor
from fakesnow.rowtype import describe_as_rowtype
from fakesnow.server import login_request, routes, sessions, shared_fs, to_conn, to_token
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
# Stands for Snowflake's five minutes.
IDLE_SECONDS = 5
roles: dict[str, str] = {}
answered: dict[str, Response] = {}
heard_at: dict[str, float] = {}


def as_text(value: object) -> str | None:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, dt.datetime):
        since = value.replace(tzinfo=value.tzinfo or dt.UTC) - EPOCH
        seconds = f"{since.days * 86400 + since.seconds}.{since.microseconds:06}000"
        return f"{seconds} 1440" if value.tzinfo else seconds
    if isinstance(value, dt.date):
        return str((value - EPOCH.date()).days)
    if isinstance(value, Decimal):
        return f"{value:f}"
    return None if value is None else str(value)


def result_of(cursor: FakeSnowflakeCursor) -> dict[str, Any]:
    table = cursor._arrow_table
    types = duckdb.from_arrow(table).types
    # Snowflake has one type for all whole numbers.
    names = ["BIGINT" if "INT" in str(one) else str(one) for one in types]
    described = [
        (name, kind, None, None, None, None) for name, kind in zip(table.column_names, names, strict=True)
    ]
    rows = [
        [as_text(value) for value in row] for row in zip(*(c.to_pylist() for c in table.columns), strict=True)
    ]
    counts = {"total": len(rows), "returned": len(rows)}
    return {"rowtype": describe_as_rowtype(described), "rowset": rows, "queryResultFormat": "json", **counts}


async def login(request: Request) -> Response:
    reply = await login_request(request)
    roles[json.loads(bytes(reply.body))["data"]["token"]] = request.query_params.get("roleName", "").upper()
    return reply


def abort_idle_transactions() -> None:
    """As Snowflake does to one that is in another's way. Its session is not told."""
    for token, connection in sessions.items():
        if connection._in_transaction and time.monotonic() > heard_at[token] + IDLE_SECONDS:
            connection.cursor().execute("ROLLBACK")


async def query(request: Request) -> Response:
    """The client repeats a request whose answer was lost. Snowflake knows it by its id, and runs it once."""
    body = await request.body()
    request_id = request.query_params["requestId"]
    if request_id not in answered:
        answered[request_id] = answer(request, body)
    return answered[request_id]


def answer(request: Request, body: bytes) -> Response:
    """One statement at a time, since DuckDB fails where Snowflake would wait."""
    token = to_token(request)
    if request.headers.get("Content-Encoding") == "gzip":
        body = gzip.decompress(body)
    sent = json.loads(body)
    heard_at[token] = time.monotonic()
    cursor = to_conn(token).cursor()
    try:
        stand_ins.execute(cursor, sent["sqlText"].strip(), roles[token], sent.get("parameters") or {})
        return JSONResponse(
            {"success": True, "data": {"queryId": cursor.sfqid, "parameters": [], **result_of(cursor)}}
        )
    except Exception as error:  # noqa: BLE001 - the client would repeat a 500 for ever
        if "Conflict on" in str(error):
            abort_idle_transactions()
        known = isinstance(error, ProgrammingError)
        code, state = (f"{error.errno:06d}", error.sqlstate) if known else ("000603", "XX000")
        data = {"errorCode": code, "sqlState": state}
        return JSONResponse({"success": False, "code": code, "message": str(error), "data": data})


ANSWERS: dict[str, Callable[..., Any]] = {
    "/session/v1/login-request": login,
    "/queries/v1/query-request": query,
    "/telemetry/send": lambda _: JSONResponse({"success": True}),
}
app = Starlette(routes=[*(Route(path, serve, methods=["POST"]) for path, serve in ANSWERS.items()), *routes])

# It takes `orders` for a table where a CTE is named `"ORDERS"`, and refuses it in a session that has no schema yet.
check_names = FakeSnowflakeCursor.check_db_and_schema
FakeSnowflakeCursor.check_db_and_schema = lambda self, one: one.find(exp.With) or check_names(self, one)
# It would turn what every SUM and AVG is given into a double. Snowflake keeps a NUMBER exact.
transforms.numeric_agg_implicit_cast = lambda expression: expression
shared_fs.duck_conn.execute("SET GLOBAL autoinstall_known_extensions = false; SET GLOBAL threads = 1")
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"Listening on http://127.0.0.1:{listener.getsockname()[1]} now", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=600)).run([listener])
