"""Tidegate's API over the standard library. Every call can be repeated, so any is retried."""

import json
import logging
import random
import re
import ssl
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.parse import quote, urlsplit

from .errors import Refused, TidegateError, Unreachable
from .publish import printable

log = logging.getLogger("tidegate")

DEFAULT_URL = "http://127.0.0.1:4700"
_PASSING_STATUSES = (429, 502, 503, 504)
# A server that never answered is probably the wrong address. One that did is probably restarting.
_PATIENCE_BEFORE_CONTACT = 3.0
_PATIENCE_AFTER_CONTACT = 60.0
# A read is held for 30 s at most, but opening or sealing a branch can copy a large table.
_TIMEOUTS = {"GET": 60.0, "POST": 3600.0}


class Token:
    """Shows as stars, since error trackers print each frame's variables."""

    def __init__(self, value: str) -> None:
        self._value = value.strip()

    def __repr__(self) -> str:
        return "***"

    def check(self) -> None:
        if not self._value:
            raise TidegateError("TIDEGATE_TOKEN is not set. Make a token in Settings, and export it.")
        # Checked here because the error for a bad header would quote the token.
        if re.search(r"[^ -~]", self._value):
            raise TidegateError("TIDEGATE_TOKEN holds a character that no token has.")

    def sign(self, request: urllib.request.Request) -> None:
        request.add_unredirected_header("Authorization", f"Bearer {self._value}")

    def hide_in(self, text: str) -> str:
        return text.replace(self._value, "***").replace(quote(self._value, safe=""), "***")


@dataclass(frozen=True)
class Upload:
    content_type: str
    content: bytes


@dataclass(frozen=True)
class Reply:
    status: int
    body: dict[str, Any]


@dataclass(frozen=True, repr=False)
class _Answer:
    status: int
    content: bytes
    location: str | None
    retry_after: str | None


@dataclass(frozen=True)
class _Fault:
    cause: str
    may_pass: bool


def path(*segments: str) -> str:
    """Builds a path in which each value stays one segment."""
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)


def _base_url(setting: str) -> str:
    try:
        url = urlsplit(setting.strip())
        is_sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"[^!-~]|@", url.netloc) or re.search(r"[^!-~]", url.path):
        raise TidegateError(
            f"TIDEGATE_URL must be an address such as {DEFAULT_URL}, with no user or password."
        )
    return f"{url.scheme}://{url.netloc}{url.path.rstrip('/').removesuffix('/api/v1')}"


def _opener(url: str) -> urllib.request.OpenerDirector:
    """Follows no redirect and raises for no status. A proxy carries only HTTPS, which it cannot read."""
    opener = urllib.request.OpenerDirector()
    if url.startswith("https:"):
        opener.add_handler(urllib.request.ProxyHandler())
        opener.add_handler(urllib.request.HTTPSHandler())
    else:
        opener.add_handler(urllib.request.HTTPHandler())
    return opener


class Api:
    def __init__(self, url: str, token: Token, patience: float | None) -> None:
        token.check()
        self.url = _base_url(url)
        self._token = token
        self._patience = patience
        self._has_answered = False

    def call(self, method: str, route: str, body: dict[str, Any] | Upload | None = None) -> Reply:
        upload = Upload("application/json", json.dumps(body).encode()) if isinstance(body, dict) else body
        first_fault: float | None = None
        pause = 0.25
        while True:
            outcome = self._send(method, route, upload)
            asked = 0.0
            if isinstance(outcome, _Answer):
                self._has_answered = True
                if outcome.status not in _PASSING_STATUSES:
                    return self._interpret(outcome)
                asked = _pause_asked_by(outcome)
                outcome = _Fault(self._error_in(outcome)[1] or f"HTTP {outcome.status}", may_pass=True)
            first_fault = first_fault or time.monotonic()
            left = first_fault + self._patience_now() - time.monotonic()
            if left <= asked or not outcome.may_pass:
                raise Unreachable(
                    f"Tidegate at {self.url} is not available: {outcome.cause.rstrip('.')}. "
                    "Check that it runs, and TIDEGATE_URL."
                )
            if pause == 1:
                log.warning("Tidegate at %s is not available: %s. Still trying.", self.url, outcome.cause)
            time.sleep(min(max(pause, asked * random.uniform(1, 1.5)), left))
            pause = min(pause * 2, 4)

    def _patience_now(self) -> float:
        if self._patience is not None:
            return self._patience
        return _PATIENCE_AFTER_CONTACT if self._has_answered else _PATIENCE_BEFORE_CONTACT

    def _send(self, method: str, route: str, upload: Upload | None) -> _Answer | _Fault:
        """Returns a fault instead of raising it: the frames of its traceback hold the headers."""
        request = urllib.request.Request(f"{self.url}/api/v1{route}", method=method)
        self._token.sign(request)
        if upload:
            request.data = upload.content
            request.add_header("Content-Type", upload.content_type)
        try:
            with _opener(self.url).open(request, timeout=_TIMEOUTS[method]) as response:
                headers = response.headers
                return _Answer(response.status, response.read(), headers["Location"], headers["Retry-After"])
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            may_pass = not isinstance(cause, ssl.SSLCertVerificationError)
            return _Fault(self._quote(str(cause) or type(cause).__name__), may_pass)

    def _interpret(self, answer: _Answer) -> Reply:
        if answer.status < 300 and (body := _object_in(answer)) is not None:
            return Reply(answer.status, body)
        code, message = self._error_in(answer)
        if message:
            hint = " Check TIDEGATE_TOKEN." if answer.status == 401 else ""
            raise Refused(message + hint, answer.status, code)
        what = f"HTTP {answer.status}"
        if answer.location:
            what = f"a redirect to {self._quote(answer.location.partition('?')[0])}"
        raise TidegateError(f"{self.url} answered with {what}, and not as Tidegate does. Check TIDEGATE_URL.")

    def _error_in(self, answer: _Answer) -> tuple[str, str]:
        error = (_object_in(answer) or {}).get("error")
        if not isinstance(error, dict):
            return "", ""
        return self._quote(str(error.get("code", ""))), self._quote(str(error.get("message", "")))

    def _quote(self, text: str) -> str:
        """For text from the other end, which may be a proxy that echoes the request."""
        return printable(self._token.hide_in(text))


def _pause_asked_by(answer: _Answer) -> float:
    seconds = answer.retry_after or ""
    return float(seconds) if re.fullmatch(r"[0-9]+", seconds) else 0.0


def _object_in(answer: _Answer) -> dict[str, Any] | None:
    try:
        body = json.loads(answer.content)
    except ValueError:
        return None
    return body if isinstance(body, dict) else None
