"""From matches and weights in a folded text to the reason and spans that a user reads."""

from collections.abc import Mapping, Sequence

from comity.lexicon.lexicon import Match
from comity.text.fold import Folded
from comity.text.words import WORD, Range
from comity.verdict import Reason, Span


def reason_for(folded: Folded, matches: Sequence[Match]) -> Reason:
    """A disguise is news even beside a known term; a learned term is news only where there is none."""
    if not matches:
        return "implicit"
    if any(_disguised(folded, match) for match in matches) or all(
        m.term.origin == "learned" for m in matches
    ):
        return "new_term"
    return "known_term"


def _disguised(folded: Folded, match: Match) -> bool:
    start, end = folded.origin(match.start, match.end)
    return (
        not match.term.term.startswith(":")
        and WORD.findall(folded.original[start:end].lower().replace("ς", "σ")) != match.term.term.split()
    )


def spans_for(folded: Folded, weights: Mapping[Range, float]) -> list[Span]:
    """Spans in the order of the text. Words that come from the same original characters make one span."""
    spans: list[Span] = []
    for (first, last), weight in sorted(weights.items()):
        start, end = folded.origin(first, last)
        term = " ".join(folded.text[first:last].lower().split())
        if spans and start < spans[-1].end:
            earlier = spans.pop()
            start, term, weight = earlier.start, f"{earlier.term} {term}", max(weight, earlier.weight)
        spans.append(Span(start, end, term, round(weight, 4)))
    return spans


def with_findings(spans: list[Span], text: str, places: Sequence[Range]) -> list[Span]:
    """The spans, and one for each link, private detail or match of a pattern. Overlaps are joined."""
    if not places:
        return spans
    joined: list[Span] = []
    found = (Span(start, end, text[start:end], 1.0) for start, end in places)
    for span in sorted([*spans, *found], key=lambda span: span.start):
        if joined and span.start < joined[-1].end:
            start, end = joined[-1].start, max(span.end, joined.pop().end)
            span = Span(start, end, text[start:end], 1.0)
        joined.append(span)
    return joined
