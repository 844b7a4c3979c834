"""Other tools' result files, on their way to a publish."""

import json
import logging
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._http import Upload
from .errors import TidegateError

log = logging.getLogger("tidegate")

FilePath = str | os.PathLike[str]
Report = FilePath | Mapping[str, Any]

# Room for what a form adds to its files.
_FORM_BYTES = 1024


class PromisedReport:
    """A file that the block is to write. One left by an earlier run must not vouch for this one."""

    def __init__(self, file: FilePath) -> None:
        self.file = Path(file).absolute()
        self._before = self._fingerprint()

    def _fingerprint(self) -> tuple[int, int, int] | None:
        # The file is compared with itself, since the clock of a mounted volume may differ from ours.
        try:
            found = self.file.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns

    def was_written(self) -> bool:
        return self._fingerprint() not in (None, self._before)


def load(report: Report) -> Upload:
    """dbt's results take along the manifest beside them, which ties them to their tables."""
    if isinstance(report, Mapping):
        return Upload("application/json", json.dumps(dict(report), default=str).encode())
    content = _read(Path(report))
    manifest = Path(report).with_name("manifest.json")
    if _is_from_dbt(content) and manifest.is_file():
        if len(content) + manifest.stat().st_size + _FORM_BYTES <= _largest_upload():
            return _form({"results": content, "manifest": _read(manifest)})
        log.warning("%s is too large to send, so the results will not be tied to their tables.", manifest)
    return Upload("application/octet-stream", content)


def _largest_upload() -> int:
    megabytes = os.environ.get("TIDEGATE_REPORT_MAX_MB", "")
    return (min(int(megabytes), 256) if megabytes.isdecimal() and int(megabytes) else 64) * 1024 * 1024


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise TidegateError(f"Cannot read {file}: {error.strerror}.") from None


def _is_from_dbt(content: bytes) -> bool:
    try:
        return "run-results" in json.loads(content)["metadata"]["dbt_schema_version"]
    except (ValueError, LookupError, TypeError):
        return False


def _form(files: Mapping[str, bytes]) -> Upload:
    boundary = secrets.token_hex(16)
    head = '--{0}\r\nContent-Disposition: form-data; name="{1}"; filename="{1}.json"\r\n\r\n'
    parts = [head.format(boundary, name).encode() + content + b"\r\n" for name, content in files.items()]
    return Upload(f"multipart/form-data; boundary={boundary}", b"".join(parts) + f"--{boundary}--".encode())
