"""Scoring comments and their sentences. Nothing of them is stored or logged."""

import re
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from comity.model.arrays import largest
from comity.model.scorer import Scorer
from comity.moderator import Moderator
from comity.server.perspective.attributes import SCORE_OF, attributes
from comity.text.language import language, wrong_language

# Coral publishes a comment that takes too long, so no comment may cost more than this many windows.
MOST_WINDOWS = 16
# A text this short cannot fill them, even with a token for each character.
_SURELY_FITS = 100 * MOST_WINDOWS
# Harmless foreign text scores next to nothing, so this much comes from words that the model knows.
_UNDERSTOOD = 0.5
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]{0,3}\s+|[。！？]+\s*|(?<=\S)[^\S\n]*+\n\s*")

Scores = dict[str, float]


class Span(NamedTuple):
    """Offsets count UTF-16 units."""

    begin: int
    end: int
    scores: Scores


class Analysis(NamedTuple):
    """:param foreign: surely not English, with nothing found in it. Low scores then say nothing."""

    scores: Scores
    spans: list[Span]
    language: str
    foreign: bool


class Analyzer:
    """Its two public methods are work for `Service.score`."""

    def __init__(self, moderator: Moderator) -> None:
        self._moderator = moderator
        self._screen = Scorer(moderator.model, "fast")
        self._columns = [moderator.score_names.index(name) for name in SCORE_OF.values()]

    def whole(self, texts: list[str]) -> list[Analysis]:
        """Each comment is one span."""
        folder, found = self._moderator.folder, []
        folded = folder.fold_many(texts)
        for text, plain, scores in zip(texts, folded, self._scores(texts, folded), strict=True):
            code = language(text, plain, folder.english)
            foreign = (
                code != "en"
                and scores["LIKELY_TO_REJECT"] < _UNDERSTOOD
                and bool(wrong_language(text, plain, folder.english, ("en",)))
            )
            found.append(Analysis(scores, [Span(0, _units(text), scores)], code, foreign))
        return found

    def by_sentence(self, texts: list[str]) -> list[Analysis]:
        """Each sentence is a span, and is scored on its own."""
        split = [sentences(text) for text in texts]
        parts = [sentence for own in split if len(own) > 1 for sentence in own]
        scores = iter(self._scores(parts, self._moderator.folder.fold_many(parts)) if parts else ())
        return [
            analysis._replace(spans=_spans(own, list(islice(scores, len(own))))) if len(own) > 1 else analysis
            for analysis, own in zip(self.whole(texts), split, strict=True)
        ]

    def _scores(self, texts: list[str], folded: list[str]) -> list[Scores]:
        passages = [self._suspects(plain) or [text] for text, plain in zip(texts, folded, strict=True)]
        found = attributes(self._moderator.score([passage for own in passages for passage in own]))
        firsts = np.cumsum([0, *map(len, passages[:-1])])
        rows = largest(np.stack(list(found.values()), axis=1), firsts).round(6)
        return [dict(zip(found, row, strict=True)) for row in rows.tolist()]

    def _suspects(self, folded: str) -> list[str]:
        """The windows that the screen likes least, if the text has too many for the encoder."""
        if len(folded) <= _SURELY_FITS:
            return []
        first = self._moderator.model.parts[0].encoder.load()[1].encode(folded)
        if len(windows := [first, *first.overflowing]) <= MOST_WINDOWS:
            return []
        # The first and last tokens mark the window's ends.
        passages = [folded[window.offsets[1][0] : window.offsets[-2][1]] for window in windows]
        screened = self._screen.score(passages)[:, self._columns]
        # By rank in each score, so that much mild rudeness cannot crowd out one threat.
        ranks = (-screened).argsort(axis=0, kind="stable").argsort(axis=0).min(axis=1)
        return [passages[at] for at in ranks.argsort(kind="stable")[:MOST_WINDOWS]]


def sentences(text: str) -> list[str]:
    """Joined, they are the text again."""
    ends = sorted({0, len(text), *(end.end() for end in _SENTENCE_END.finditer(text))})
    return [text[start:end] for start, end in pairwise(ends)]


def _spans(parts: list[str], scores: list[Scores]) -> list[Span]:
    end = 0
    return [Span(end, end := end + _units(part), own) for part, own in zip(parts, scores, strict=True)]


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
