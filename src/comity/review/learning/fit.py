"""Fitting what a score's logit lacks, while the scores of other texts are held still.

Decisions are mostly about flagged messages. Fitted on them alone, a head would shift every score towards the
share of flags that were upheld. The anchors prevent that: each costs as much as its logit moves.
"""

from collections.abc import Callable, Sequence

import numpy as np

from comity.model.arrays import Floats, Indices, sigmoid
from comity.model.screen import Features
from comity.review.learning.correction import Words
from comity.text.batch import SEPARATOR
from comity.training.logistic import log_loss, with_ones

# The spread that is expected of what the encoder's features add to a logit, and of one word's weight.
HEAD_SPREAD, WORD_SPREAD = 1.7, 1.4
_MOST_WORDS = 40_000
_NEWTON_STEPS, _INNER_STEPS = 8, 20


class Problem:
    """The texts of decisions and then the anchors, on which any number of scores can be fitted.

    :param features: the encoder's, a row for each text.
    :param held: how firmly each anchor is held.
    """

    def __init__(
        self, decided: Sequence[str], anchors: Sequence[str], features: Floats, held: Floats
    ) -> None:
        self.rows = _commonest_rows(decided)
        self._words = Words(Features(SEPARATOR.join([*decided, *anchors])), self.rows)
        self._centre, self._held = features.mean(axis=0), held
        self._basis = _evened(features - self._centre)
        self._inputs = with_ones((features - self._centre) @ self._basis)

    def fit(self, logits: Floats, labels: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """A head with its bias last, and the words' weights. The arguments are for the decided texts."""
        logits = np.append(logits, np.zeros_like(self._held))
        labels, weights = np.append(labels, np.full_like(self._held, 0.5)), np.append(weights, self._held)

        def objective(candidate: Floats) -> float:
            return (
                log_loss(logits + self._added(candidate), labels, weights) + float(candidate @ candidate) / 2
            )

        fitted = np.zeros(self._inputs.shape[1] + len(self.rows))
        best = objective(fitted)
        for _ in range(_NEWTON_STEPS):
            step = self._newton_step(fitted, sigmoid(logits + self._added(fitted)), labels, weights)
            sizes = (size for size in 0.5 ** np.arange(8) if objective(fitted - size * step) < best)
            fitted = fitted - next(sizes, 0) * step
            earlier, best = best, objective(fitted)
            if earlier - best < 0.01:
                break
        dense, words = np.split(fitted, [self._inputs.shape[1]])
        head = self._basis @ dense[:-1]
        return np.append(head, dense[-1] - self._centre @ head), WORD_SPREAD * words

    def _newton_step(self, fitted: Floats, chances: Floats, labels: Floats, weights: Floats) -> Floats:
        curvature = weights * chances * (1 - chances)
        gradient = self._blamed(weights * (chances - labels)) + fitted
        return _solve(lambda step: self._blamed(curvature * self._added(step)) + step, gradient)

    def _added(self, fitted: Floats) -> Floats:
        dense, words = np.split(fitted, [self._inputs.shape[1]])
        return self._inputs @ dense.astype(np.float32) + WORD_SPREAD * self._words.by_text(words)

    def _blamed(self, errors: Floats) -> Floats:
        return np.append(errors.astype(np.float32) @ self._inputs, WORD_SPREAD * self._words.by_word(errors))


def _commonest_rows(folded: Sequence[str]) -> Indices:
    rows, counts = np.unique(Features(SEPARATOR.join(folded)).rows, return_counts=True)
    return np.sort(rows[np.argsort(-counts, kind="stable")[:_MOST_WORDS]])


def _evened(centred: Floats) -> Floats:
    """A half-whitened basis. The encoder's few strong directions are those that the base already uses."""
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    if not variances.any():
        return directions
    scales = (variances + 0.05 * variances.mean()) ** -0.25
    return directions * scales * HEAD_SPREAD / np.sqrt(variances @ scales**2)


def _solve(times: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Conjugate gradients, since the matrix of so many words is too large to write down."""
    solved, left, direction = np.zeros_like(target), target, target
    for _ in range(_INNER_STEPS):
        if (size := left @ left) <= 1e-4 * (target @ target):
            break
        moved = times(direction)
        length = size / (direction @ moved)
        solved, left = solved + length * direction, left - length * moved
        direction = left + (left @ left) / size * direction
    return solved
