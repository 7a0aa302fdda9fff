"""Fitting what a score's logit lacks, while the scores of other texts are held still.

Decisions are mostly about flagged messages. Fitted on them alone, a head would shift every score towards the
share of flags that were upheld. The anchors prevent that: each costs as much as its logit moves.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from comity.model.arrays import Floats, Indices, sigmoid
from comity.review.learning.pieces import Pieces, hashed_pieces
from comity.text.batch import SEPARATOR
from comity.training.logistic import log_loss, with_ones

# The expected spread of what the encoder's features add to a logit, of a piece's weight and of a slope.
_HEAD_SPREAD, _PIECE_SPREAD, _SLOPE_SPREAD = 2.0, 2.4, 0.2
_GENERAL_HOLD, _CHAT_HOLD = 1.1, 0.25
_MOST_PIECES = 40_000
_NEWTON_STEPS, _INNER_STEPS = 8, 20


class Fit(NamedTuple):
    """One column of each of a `Correction`'s arrays."""

    head: Floats
    pieces: Floats
    scale: Floats


class Problem:
    """Folded texts, on which any number of scores can be fitted. Arrays' rows are in their order."""

    def __init__(
        self, decided: Sequence[str], chat: Sequence[str], general: Sequence[str], features: Floats
    ) -> None:
        self.hashes = _commonest_pieces(decided)
        self._pieces = Pieces(SEPARATOR.join([*decided, *chat, *general]), self.hashes)
        self._holds = np.repeat([_CHAT_HOLD, _GENERAL_HOLD], [len(chat), len(general)])
        self._own = np.arange(len(features)) < len(decided) + len(chat)
        self._centre = features.mean(axis=0)
        self._basis = _evened(features - self._centre)
        self._inputs = with_ones((features - self._centre) @ self._basis)

    def fit(self, logits: Floats, labels: Floats, weights: Floats, rescale: bool) -> Fit:
        """:param labels: like `weights`, for the decided texts alone.
        :param rescale: also fit a slope and a shift, which only the community's own texts hold back.
        """
        scaling = with_ones(_SLOPE_SPREAD * logits) * (self._own & rescale)[:, None]
        fitted = _Regression(
            np.hstack([self._inputs, scaling]),
            self._pieces,
            np.append(logits[: len(labels)], np.zeros_like(self._holds)),
            np.append(labels, np.full_like(self._holds, 0.5)),
            np.append(weights, self._holds),
        ).solve()
        dense, (bias, slope, shift), pieces = np.split(fitted, np.array([0, 3]) + len(self._centre))
        head = self._basis @ dense
        return Fit(
            np.append(head, bias - self._centre @ head),
            _PIECE_SPREAD * pieces,
            np.array([max(_SLOPE_SPREAD * slope, -0.7), shift]),
        )


@dataclass(frozen=True)
class _Regression:
    """Logistic regression on dense inputs and pieces. Each coefficient has a standard normal prior.

    It multiplies by `einsum`, since `@` takes every core and crawls when the server needs one.
    """

    inputs: Floats
    pieces: Pieces
    offsets: Floats
    labels: Floats
    weights: Floats

    def solve(self) -> Floats:
        fitted = np.zeros_like(self._blamed(self.labels))
        best = self._objective(fitted)
        for _ in range(_NEWTON_STEPS):
            step = self._newton_step(fitted)
            sizes = (size for size in 0.5 ** np.arange(8) if self._objective(fitted - size * step) < best)
            fitted = fitted - next(sizes, 0) * step
            earlier, best = best, self._objective(fitted)
            if earlier - best < 0.01:
                break
        return fitted

    def _objective(self, fitted: Floats) -> float:
        loss = log_loss(self.offsets + self._added(fitted), self.labels, self.weights)
        return loss + _dot(fitted, fitted) / 2

    def _newton_step(self, fitted: Floats) -> Floats:
        chances = sigmoid(self.offsets + self._added(fitted))
        curvature = self.weights * chances * (1 - chances)
        gradient = self._blamed(self.weights * (chances - self.labels)) + fitted
        return _solve(lambda step: self._blamed(curvature * self._added(step)) + step, gradient)

    def _added(self, fitted: Floats) -> Floats:
        dense, pieces = np.split(fitted, [self.inputs.shape[1]])
        return np.einsum("ij,j", self.inputs, dense.astype(np.float32)) + _PIECE_SPREAD * self.pieces.by_text(
            pieces
        )

    def _blamed(self, errors: Floats) -> Floats:
        return np.append(
            np.einsum("ij,i", self.inputs, errors.astype(np.float32)),
            _PIECE_SPREAD * self.pieces.by_piece(errors),
        )


def _commonest_pieces(folded: Sequence[str]) -> Indices:
    hashes, counts = np.unique(hashed_pieces(SEPARATOR.join(folded))[1], return_counts=True)
    return np.sort(hashes[np.argsort(-counts, kind="stable")[:_MOST_PIECES]])


def _evened(centred: Floats) -> Floats:
    """A partly whitened basis. The encoder's few strong directions are those that the base already uses."""
    covariance = centred.T @ centred / len(centred)
    if not covariance.any():
        return covariance
    ridge = covariance.diagonal().mean() * np.eye(len(covariance), dtype=np.float32)
    basis = np.linalg.inv(np.linalg.cholesky(covariance + ridge)).T
    return basis * _HEAD_SPREAD / np.sqrt((basis * (covariance @ basis)).sum())


def _dot(one: Floats, other: Floats) -> float:
    return float((one * other).sum())


def _solve(times: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Conjugate gradients, since the matrix of so many pieces is too large to write down."""
    solved, left, direction = np.zeros_like(target), target, target
    for _ in range(_INNER_STEPS):
        if (size := _dot(left, left)) <= 1e-4 * _dot(target, target):
            break
        moved = times(direction)
        length = size / _dot(direction, moved)
        solved, left = solved + length * direction, left - length * moved
        direction = left + _dot(left, left) / size * direction
    return solved
