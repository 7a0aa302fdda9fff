"""JSON as Google read it: also with bare keys, single quotes and trailing commas."""

import asyncio
import json
import re
from typing import Any

from comity.server.perspective.errors import invalid

# A string that is never closed matches too, or each of its quotes would start another search.
_TOKEN = re.compile(
    r"""(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\])*+)(?P<closed>(?P=quote)?)"""
    r"|(?P<word>\w++)(?P<colon>\s*+:)?|,(?=\s*+[]}])",
    re.DOTALL,
)
_IN_STRING = re.compile(r'\\.|"', re.DOTALL)
_decode = json.JSONDecoder(strict=False).decode


async def loads(body: bytes) -> Any:
    """A byte that is not UTF-8 becomes one lone surrogate, which scoring passes over."""
    text = body.decode("utf-8-sig", "surrogateescape") or "{}"
    try:
        try:
            return _decode(text)
        except json.JSONDecodeError:
            return _decode(await asyncio.to_thread(_TOKEN.sub, _strict, text))
    except (ValueError, RecursionError) as error:
        raise invalid(
            f"Invalid JSON payload received. {getattr(error, 'msg', 'Too deep or long')}."
        ) from None


def _strict(token: re.Match[str]) -> str:
    if token["quote"]:
        return '"' + _IN_STRING.sub(_escaped, token["string"]) + '"' * len(token["closed"])
    return f'"{token["word"]}":' if token["colon"] else token["word"] or ""


def _escaped(found: re.Match[str]) -> str:
    """An escape that JSON lacks stands for its character."""
    return found[0] if found[0][1:] in tuple('"\\/bfnrtu') else json.dumps(found[0][-1])[1:-1]
