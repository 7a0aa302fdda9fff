"""Finding the words that carry a score, by removing words and scoring again.

Removing every word of every text would cost a run of the encoder a word. So hints that are nearly free
(the lexicon, the screen's weights, the network's salience) pick a few candidates, and each is tried in the
stretch of text around it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comity.model.arrays import Floats, sigmoid
from comity.model.model import Part
from comity.model.scorer import Scorer
from comity.model.screen import Features
from comity.text.words import WORD, Range, without

_MOST_CANDIDATES = 5
_CONTEXT_WORDS = 7
_LEAST_HINT = 0.35  # of the best hint
_LEAST_MERIT = 0.35  # of the best merit
# A scout explains a score in the encoder's place if it gives a stretch of the text this share of it.
_SEEN_BY_SCOUT = 0.2


@dataclass(frozen=True)
class Question:
    """Which words of `folded` carry `score`, which is `value`? The lexicon matched the ranges `terms`."""

    folded: str
    score: str
    value: float
    terms: Sequence[Range]


@dataclass(frozen=True)
class _Candidate:
    range: Range
    hint: float
    # The stretch around it, the same without it, and both again with the other candidates gone.
    trials: tuple[str, str, str, str]


@dataclass(frozen=True)
class _Answer:
    weights: dict[Range, float]
    # The score of the worst stretch that was tried.
    highest: float


def ablate(scorer: Scorer, questions: Sequence[Question]) -> list[dict[Range, float]]:
    """For each question, ranges of its text and how far the score falls without each."""
    answers = _ablate(scorer.scouts or scorer, questions)
    if scorer.scouts:
        unseen = [at for at, q in enumerate(questions) if answers[at].highest < _SEEN_BY_SCOUT * q.value]
        for at, answer in zip(unseen, _ablate(scorer, [questions[at] for at in unseen]), strict=True):
            answers[at] = answer
    return [answer.weights for answer in answers]


def _ablate(scorer: Scorer, questions: Sequence[Question]) -> list[_Answer]:
    if not questions:
        return []
    candidates = [
        _candidates(q, hints) for q, hints in zip(questions, _hints(scorer, questions), strict=True)
    ]
    trials = list(dict.fromkeys(text for found in candidates for one in found for text in one.trials))
    scores = dict(zip(trials, scorer.score(trials).tolist(), strict=True))
    answers = []
    for question, found in zip(questions, candidates, strict=True):
        column = scorer.model.names.index(question.score)
        weights, highest = {}, 0.0
        for candidate in found:
            whole, cut, alone, bare = (scores[text][column] for text in candidate.trials)
            # Beside a second insult, removing the first changes little. Alone, it shows its worth.
            weights[candidate], highest = max(whole - cut, alone - bare, 0), max(highest, whole)
        merits = {one: one.hint * weight**0.5 for one, weight in weights.items() if weight > 0}
        least = _LEAST_MERIT * max(merits.values(), default=0)
        kept = {one.range: weights[one] for one, merit in merits.items() if merit >= least}
        answers.append(_Answer(kept, highest))
    return answers


def _hints(scorer: Scorer, questions: Sequence[Question]) -> list[Floats]:
    """For each character of each text, a guess at how much it matters."""
    hints = []
    for question in questions:
        part = scorer.model.part_for(question.score)
        features = Features(question.folded)
        weights = part.screen.weights(features.rows, [part.names.index(question.score)]).sum(axis=(0, 2))
        hint = np.zeros(len(question.folded), np.float32)
        hint[features.starts] = 0.3 * weights.clip(0) / weights.max(initial=1e-6)
        for start, end in question.terms:
            hint[start:end] += 0.2
        hints.append(hint + 1e-3)
    if scorer.effort != "fast":
        for part in scorer.model.parts:
            asked = [at for at, q in enumerate(questions) if scorer.model.part_for(q.score) is part]
            if asked:
                _add_salience(part, [questions[at] for at in asked], [hints[at] for at in asked])
    return hints


def _add_salience(part: Part, questions: Sequence[Question], hints: Sequence[Floats]) -> None:
    """Add the encoder's salience, and play down the windows in which the score is low."""
    texts = [question.folded for question in questions]
    encoded = part.encoder.encode(texts, offsets=True)
    scores = sigmoid(part.heads.window_logits(encoded, part.heads.split.found_in(texts)))
    ends = [*encoded.firsts[1:], len(scores)]
    for question, hint, first, end in zip(questions, hints, encoded.firsts, ends, strict=True):
        own = scores[first:end, part.names.index(question.score)]
        salience, relevance = np.zeros_like(hint), np.zeros_like(hint)
        for window in first + np.argsort(own):
            offsets = encoded.windows[window].offsets
            tokens = [
                (start, stop, s)
                for (start, stop), s in zip(offsets, encoded.salience[window], strict=True)
                if stop
            ]
            for start, stop, value in tokens:
                salience[start:stop] = value
                relevance[start:stop] = own[window - first] / own.max()
        hint += salience
        hint *= relevance


def _candidates(question: Question, hints: Floats) -> list[_Candidate]:
    text = question.folded
    in_term = np.zeros(len(text), bool)
    for start, end in question.terms:
        in_term[start:end] = True
    units = sorted(
        [*question.terms, *(word.span() for word in WORD.finditer(text) if not in_term[word.start()])]
    )
    if not units:
        return []
    strengths = np.maximum.reduceat(hints, [start for start, _ in units])
    best = np.argsort(-strengths, kind="stable")[:_MOST_CANDIDATES]
    chosen = best[strengths[best] >= _LEAST_HINT * strengths.max()].tolist()

    candidates = []
    for unit in chosen:
        first, last = unit - _CONTEXT_WORDS, unit + _CONTEXT_WORDS
        if len(units) <= 2 * _CONTEXT_WORDS:
            first, last = 0, len(units)
        before = (0, units[first][0] if first > 0 else 0)
        after = (units[last + 1][0] if last + 1 < len(units) else len(text), len(text))
        near = range(max(first, 0), min(last + 1, len(units)))
        others = [units[at] for at in near if at != unit and (at in chosen or in_term[units[at][0]])]
        cuts: list[list[Range]] = [[], [units[unit]], others, [units[unit], *others]]
        whole, cut, alone, bare = (without(text, [before, after, *ranges]) for ranges in cuts)
        candidates.append(_Candidate(units[unit], float(strengths[unit]), (whole, cut, alone, bare)))
    return candidates
