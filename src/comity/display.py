"""Preparing a user's text to be shown, in a terminal or on a page."""

import re
from collections.abc import Iterable
from itertools import pairwise

from comity.verdict import Span

# Controls other than tabs and line ends, marks that reorder what follows, and lone surrogates.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)

REASON_LABELS = {"known_term": "known term", "new_term": "new or disguised term", "implicit": "implicit"}

Segment = tuple[str, float | None]


def visible(text: str) -> str:
    """Spell out the characters that would act on the display, such as `\\x1b`."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def segments(text: str, spans: Iterable[Span], limit: int | None = None) -> list[Segment]:
    """Cut a text at its spans' edges. Each part has the weight of the heaviest span over it, or `None`.

    A text over `limit` characters is trimmed to the stretch round its heaviest span.
    """
    spans = sorted(spans, key=lambda span: span.weight)
    start, end = 0, len(text)
    if limit is not None and end > limit:
        start = min(max(spans[-1].start - limit // 2, 0), end - limit) if spans else 0
        end = start + limit
    inside = {edge for span in spans for edge in (span.start, span.end) if start < edge < end}
    edges = sorted({start, end, *inside})
    places = {edge: place for place, edge in enumerate(edges)}
    weights: dict[int, float] = {}
    for span in spans:
        first, last = (places[min(max(edge, start), end)] for edge in (span.start, span.end))
        weights.update(dict.fromkeys(range(first, last), span.weight))
    parts: list[Segment] = [(text[a:b], weights.get(place)) for place, (a, b) in enumerate(pairwise(edges))]
    gap: list[Segment] = [("...", None)]
    return gap * (start > 0) + parts + gap * (end < len(text))
