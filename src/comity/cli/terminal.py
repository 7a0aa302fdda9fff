"""Printing for people. Users' text goes through `inert` or `highlighted`, so it cannot drive the terminal."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from comity.display import segments, visible
from comity.verdict import Span

# With markup off, "[red]" in a comment or a file name is only text. Styles come from Text objects.
stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")


def inert(text: str) -> str:
    """The text on one line, with control characters and any that the terminal lacks spelled out."""
    line = visible(_BREAKS.sub(" ", text))
    return line.encode(stdout.encoding, errors="backslashreplace").decode(stdout.encoding)


def highlighted(text: str, spans: Iterable[Span], limit: int | None = None) -> Text:
    """The inert text with its spans marked, trimmed round the heaviest if it is over `limit` characters."""
    parts = segments(text, spans, limit)
    return Text.assemble(
        *((inert(part), "" if weight is None else "bold red underline") for part, weight in parts)
    )
