"""Turning a cell of any input format into JSON, or into text where an output has no type for it."""

import base64
import dataclasses
import json
from collections.abc import Callable
from datetime import date, time
from typing import Any

import orjson

Encode = Callable[[Any], bytes]


def as_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_plain)
    except TypeError:
        # orjson refuses integers over 64 bits and lone surrogates, which users' JSON can hold.
        return as_ascii_json(value)


def as_ascii_json(value: Any) -> bytes:
    """Slower, but nothing in it can act on a terminal."""
    written = json.dumps(value, default=_plain, separators=(",", ":"))
    if "NaN" in written or "Infinity" in written:  # which are not JSON
        written = json.dumps(json.loads(written, parse_constant=lambda _: None), separators=(",", ":"))
    return written.encode()


def as_text(value: Any) -> str:
    """Text that UTF-8 can hold: a lone surrogate is spelled out, and a list or object becomes JSON."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if value is None:
        return ""
    return as_json(value).decode() if isinstance(value, bool | list | dict) else _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return str(value)
