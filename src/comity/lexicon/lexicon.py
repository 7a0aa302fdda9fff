"""A set of terms that finds them in folded text, with one dictionary look-up a word whatever its size."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from comity.lexicon.terms import Term
from comity.text.words import WORD

# The stop after an initial or a title, as in "Mr. Bean", ends no sentence.
_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\b(?:mr|ms|dr|st))(?<!\bmrs)\.\s|[!?]\s|\n")
_END = ""  # the trie's key for "a term ends here"


class Match(NamedTuple):
    start: int
    end: int
    term: Term


class Lexicon:
    """Immutable, so threads can share it. Of two terms with one spelling, the later stands."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._terms = {term.term: term for term in terms}

    def __iter__(self) -> Iterator[Term]:
        return iter(self._terms.values())

    def __len__(self) -> int:
        return len(self._terms)

    def __contains__(self, spelling: object) -> bool:
        return spelling in self._terms

    def get(self, spelling: str) -> Term | None:
        return self._terms.get(spelling)

    def plus(self, terms: Iterable[Term]) -> "Lexicon":
        return Lexicon([*self, *terms])

    def only(self, *states: str) -> "Lexicon":
        return Lexicon(term for term in self if term.state in states)

    @cached_property
    def _trie(self) -> dict[str, Any]:
        root: dict[str, Any] = {}
        for term in self:
            node = root
            for word in term.term.split():
                node = node.setdefault(word, {})
            node[_END] = term
        return root

    def found_in(self, folded: Iterable[str]) -> NDArray[np.bool_]:
        """Whether each text holds a term, which puts it in the explicit subspace."""
        return np.array([bool(self.matches(text)) for text in folded], bool)

    def matches(self, folded: str, overlapping: bool = False) -> list[Match]:
        """The terms in a text, in any state: none across sentences, and the longest at each place or all."""
        lower, trie = folded.lower(), self._trie
        if not trie or trie.keys().isdisjoint(WORD.findall(lower)):
            return []
        words = list(WORD.finditer(lower))
        found: list[Match] = []
        for first, word in enumerate(words):
            if word[0] not in trie or (found and word.start() < found[-1].end and not overlapping):
                continue
            node, here = trie, []
            for at in range(first, len(words)):
                if words[at][0] not in node:
                    break
                if at > first and _SENTENCE_END.search(lower, words[at - 1].end(), words[at].start()):
                    break
                node = node[words[at][0]]
                if _END in node:
                    here.append(Match(word.start(), words[at].end(), node[_END]))
            found += here if overlapping else here[-1:]
        return found
