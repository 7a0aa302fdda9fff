"""Our rule for new terms: a word or pair must keep company with abuse in several texts, and must carry it."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise, product

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.arrays import Floats, Mask
from comity.model.scorer import Scorer
from comity.text.likeness import within_slips
from comity.text.words import SENTENCE, WORD, without

FEWEST_TEXTS = 3
_SHORTLIST = 900
_TEXTS_TRIED = 8
_EXAMPLES = 3
_CONTEXT_CHARACTERS = 45
_LEAST_SHARE, _LEAST_SCORE = 0.15, 0.08
# A word that the encoder never learned is judged by its company, if it has a parent, or else
# if this many abusive texts, and this share of all texts, hold it.
_FEWEST_BY_COMPANY, _RAREST_BY_COMPANY = 6, 0.0003
# A pair must be this much surer a sign of abuse than either of its words.
_PAIR_GAIN = 0.15
# It must also make up this share of the abusive uses of one of them, or the two merely met.
_PAIR_BOND = 0.15
# The commonest words are grammar. Of them, only these may end a phrase, as in "bite me".
_GRAMMAR_RANK, _PARTICLES = 150, ("me", "off", "up")
_USABLE = re.compile(r"(?=.*[^\W\d]{2})[^:]{2,40}")


@cache
def identity_terms() -> frozenset[str]:
    """Neutral names for groups of people. Abuse often holds them, but they are not abuse."""
    return frozenset(
        files("comity.lexicon").joinpath("identity.txt").read_text(encoding="utf-8").splitlines()
    )


class Miner:
    """Counts the words and pairs of distinct, folded texts once, and then proposes terms on demand."""

    def __init__(self, folded: Sequence[str], labels: Floats) -> None:
        self._texts, self._abusive = folded, labels >= 0.5
        holders = defaultdict(list)
        for row in np.flatnonzero(self._abusive).tolist():
            for unit in _units(folded[row]):
                holders[unit].append(row)
        self._holders = {unit: rows for unit, rows in holders.items() if len(rows) >= FEWEST_TEXTS}
        wanted = set(self._holders)
        self._harmless = Counter(
            u for row in np.flatnonzero(~self._abusive).tolist() for u in _units(folded[row]) & wanted
        )

    def propose(
        self, scorer: Scorer, known: Lexicon, taken: Container[str], within: Mask | None = None
    ) -> list[Term]:
        """Proposals, the best first, by the scorer's main score.

        :param taken: spellings to pass over, beside those of `known`.
        :param within: take the evidence that a term carries abuse from these texts alone.
        """
        ordinary = scorer.model.vocabulary
        tried: dict[str, list[str]] = {}
        for unit in sorted(self._holders, key=lambda unit: (-self._share(unit), unit)):
            if len(tried) == _SHORTLIST or self._share(unit) < max(_LEAST_SHARE, 1.2 * self._abusive.mean()):
                break
            rows = [row for row in self._holders[unit] if within is None or within[row]]
            if len(rows) >= FEWEST_TEXTS and unit not in taken and self._eligible(unit, known, ordinary):
                # Texts that differ only far from the term are one piece of evidence.
                different = dict.fromkeys(
                    _passage(self._texts[row], unit) for row in rows[: 4 * _TEXTS_TRIED]
                )
                if len(different) >= FEWEST_TEXTS:
                    tried[unit] = list(different)[:_TEXTS_TRIED]

        trials = [
            text
            for unit, passages in tried.items()
            for passage in passages
            for text in _trial(passage, unit, known)
        ]
        scores = scorer.score(trials)[:, scorer.model.names.index(scorer.model.main_score)]
        falls = iter(scores[::2] - scores[1::2])
        parents = [term.term for term in known.only("active") if " " not in term.term and len(term.term) > 3]
        terms = []
        for unit, passages in tried.items():
            own = np.array([next(falls) for _ in passages])
            score = float(self._share(unit) * np.median(own))
            parent = known.get(_parent(unit, parents, ordinary))
            if (parent and unit not in ordinary) or self._coined(unit, passages, ordinary):
                score = max(score, self._company(unit))
            if score >= _LEAST_SCORE:
                terms.append(Term(
                    unit,
                    parent.norm if parent else "harassment",
                    "learned",
                    "proposed",
                    parent=parent.term if parent else None,
                    score=round(score, 4),
                    harmless=self._harmless[unit],
                    examples=tuple(passages[at] for at in np.argsort(-own)[:_EXAMPLES]),
                ))  # fmt: skip
        singles = {term.term for term in terms}
        terms = [term for term in terms if " " not in term.term or singles.isdisjoint(term.term.split())]
        return sorted(terms, key=lambda term: -(term.score or 0))

    def _share(self, unit: str) -> float:
        """The share of the texts holding a unit that are abusive, made cautious where they are few."""
        abusive = len(self._holders[unit])
        return abusive / (abusive + self._harmless[unit] + 3)

    def _coined(self, unit: str, passages: list[str], ordinary: Container[str]) -> bool:
        """Whether a unit is a new word in common use. One that is mostly capitalised is someone's name."""
        fewest = max(_FEWEST_BY_COMPANY, _RAREST_BY_COMPANY * len(self._texts))
        if not unit.isalpha() or unit in ordinary or len(self._holders[unit]) < fewest:
            return False
        uses = [use for passage in passages for use in _pattern(unit).findall(passage)]
        return sum(use.islower() for use in uses) >= len(uses) / 3

    def _company(self, unit: str) -> float:
        """How far the unit's share of abusive texts lies above that of all texts, weighted down."""
        usual = float(self._abusive.mean())
        return 0.7 * (self._share(unit) - usual) / (1 - usual)

    def _eligible(self, unit: str, known: Lexicon, ranks: Mapping[str, int]) -> bool:
        words = unit.split()
        if not _USABLE.fullmatch(unit) or any(
            part in known or part in identity_terms() for part in (unit, *words)
        ):
            return False
        content = words[:-1] if len(words) > 1 and words[-1] in _PARTICLES else words
        if any(ranks.get(word, _GRAMMAR_RANK) < _GRAMMAR_RANK for word in content):
            return False
        if len(words) == 1:
            return True
        bond = len(self._holders[unit]) / min(len(self._holders[word]) for word in words)
        return bond >= _PAIR_BOND and self._share(unit) >= max(map(self._share, words)) + _PAIR_GAIN


def _units(folded: str) -> set[str]:
    units: set[str] = set()
    for sentence in SENTENCE.findall(folded.lower()):
        words = WORD.findall(sentence)
        units.update(words, map(" ".join, pairwise(words)))
    return units


def _pattern(unit: str) -> re.Pattern[str]:
    edge = r"[^\W_]" if unit.isascii() else "[a-z]"
    return re.compile(rf"(?<!{edge}){'[^.!?]{0,9}?'.join(unit.split())}(?!{edge})", re.IGNORECASE)


def _passage(text: str, unit: str) -> str:
    """The whole words around a unit's first use."""
    start, end = found.span() if (found := _pattern(unit).search(text)) else (0, 0)
    first, last = start - _CONTEXT_CHARACTERS, end + _CONTEXT_CHARACTERS
    before = text[:start] if first <= 0 else text[first:start].partition(" ")[2]
    after = text[end:] if last >= len(text) else text[end:last].rpartition(" ")[0]
    return " ".join((before + text[start:end] + after).split())


def _trial(passage: str, unit: str, known: Lexicon) -> tuple[str, str]:
    """A passage without the known terms, which would hold the score up, and then without the unit too."""
    terms = [match[:2] for match in known.matches(passage)]
    return without(passage, terms), without(
        passage, terms + [found.span() for found in _pattern(unit).finditer(passage)]
    )


def _parent(unit: str, terms: Sequence[str], ordinary: Container[str]) -> str:
    """The known term that a word misspells or builds on, if any."""
    if " " in unit:
        return ""
    if unit not in ordinary:
        for slips, term in product((1, 2) if len(unit) > 7 else (1,), terms):
            if term[0] == unit[0] and within_slips(unit, term, slips):
                return term
    return max((term for term in terms if unit.startswith(term) or unit.endswith(term)), key=len, default="")
