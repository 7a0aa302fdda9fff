"""The people that a message names: the broadcaster and other streamers."""

import re
from collections.abc import Iterable
from pathlib import Path

from comity.lexicon.lexicon import Lexicon, Match
from comity.lexicon.terms import Term, spelling

# The second paragraph holds names that are also ordinary words or first names.
_FAMOUS, _AMBIGUOUS = map(
    str.split, (Path(__file__).parent / "streamers.txt").read_text(encoding="utf-8").split("\n\n")
)
_TERMS = {name: Term(name) for name in (*_FAMOUS, *_AMBIGUOUS)}
_BROADCASTING = re.compile(r"\b(?:stream\w*|raid\w*|twitch|collab\w*|channel|is live|went live)\b")


class Names:
    """:param own: the channel's name and the broadcaster's other names."""

    def __init__(self, own: Iterable[str], streamers: Iterable[str]) -> None:
        self._own = {spelling(name) for name in own} - {""}
        self.own_terms = Lexicon(map(Term, self._own))
        self._listed = {spelling(name) for name in streamers} - self._own
        famous = (term for name, term in _TERMS.items() if not self.is_own(name))
        self._others = Lexicon((*famous, *map(Term, self._listed)))

    def is_own(self, name: str) -> bool:
        """People shorten a name, and channels lengthen it with TV or the like."""
        name = name.replace("_", " ")
        return any(name == own or (len(name) > 2 and name in own.replace(" ", "")) for own in self._own)

    def streamers(self, folded: str) -> list[Match]:
        found = self._others.matches(folded)
        sure = [m for m in found if m.term.term in self._listed or m.term.term not in _AMBIGUOUS]
        return found if len(sure) < len(found) and _BROADCASTING.search(folded.lower()) else sure
