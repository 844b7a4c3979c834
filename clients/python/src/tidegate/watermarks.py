"""Watermarks as Python holds them, and as a command writes them."""

import json
import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from numbers import Real

from .errors import TidegateError

#: As the API gives it. Dates and timestamps are ISO 8601, and None is not set.
Watermark = str | int | float | None
#: A `datetime` is a `date` too. None proposes nothing.
Proposal = str | int | float | Decimal | date | None

FILE_VARIABLE = "TIDEGATE_WATERMARKS_FILE"


def encode(name: str, value: object) -> str | None:
    """Numbers travel as text too, since JSON would round a 64-bit offset."""
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        number = Decimal(str(value))
        if number.is_finite():
            return format(number, "f")
    raise TidegateError(f"Watermark `{name}` must be a date, a datetime, a number or a text, not {value!r}.")


def parse_file(content: bytes, names: Iterable[str]) -> dict[str, Proposal]:
    """Lines of `name=value`, or one JSON object. A name may be in capitals, as in its variable."""
    try:
        text = content.decode(json.detect_encoding(content))
        if text.lstrip().startswith("{"):
            pairs = list(json.loads(text, parse_float=Decimal).items())
        else:
            pairs = [_parse_line(line) for line in re.split(r"\r\n?|\n", text) if line.strip()]
    except ValueError as error:
        raise TidegateError(f"Cannot read {FILE_VARIABLE}: {error}.") from None
    known = {name.upper(): name for name in names}
    return {known.get(name.strip().upper(), name): value for name, value in pairs}


def _parse_line(line: str) -> tuple[str, str]:
    name, separator, value = line.partition("=")
    if not separator:
        raise ValueError(f"each line must be NAME=VALUE, and {line[:100]!r} is not")
    return name, value
