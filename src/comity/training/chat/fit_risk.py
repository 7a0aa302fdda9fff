"""Fitting the risk model to the messages that were and were not removed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from comity.chat.features import FEATURES, PRECEDENT
from comity.model.arrays import Floats, Indices, Mask, sigmoid
from comity.model.risk import Risk
from comity.training.logistic import fit_logistic, with_ones

# Where the linear terms start. Logs hold too few pile-ons or threats to learn these from nothing, so
# the data move them, but never below half their size. The trees see none of these features.
_PRIOR = {
    "harassment": 3.0, "discrimination": 4.0, "threat": 4.0, "nsfw": 2.0, "doxing": 2.0, "advertising": 2.0,
    "pile_on": 0.6, "sore": 1.0, "meme": -0.3, "privileged": -3.0,
}  # fmt: skip
_PULL, _LEAST_SHARE = 5.0, 0.5
_DEPTH, _BINS, _RATE, _DAMPING = 5, 160, 0.1, 8.0
_FEATURES_A_TREE = 0.6


def without_precedents(features: Floats) -> Floats:
    """The features as they are in a channel that reports no removals."""
    return features * np.isin(FEATURES, PRECEDENT, invert=True)


def fit_risk(
    features: Floats,
    removed: Mask,
    weights: Floats,
    *,
    start: Risk | None = None,
    trees: int = 300,
    use: Collection[str] = FEATURES,
    seed: int = 0,
) -> Risk:
    """Fit a risk model on the features in `use`, or go on from `start`."""
    random = np.random.default_rng(seed)
    risk = _shifted(start, features, removed, weights) if start else _linear(features, removed, weights, use)
    free = np.array([at for at, name in enumerate(FEATURES) if name in use and name not in _PRIOR])
    # Harmless messages are many and alike, so a sample of the unlikely ones stands for them all.
    kept = np.clip(removed + 0.15 + 5 * risk.chances(features), 0, 1) if len(removed) > 20_000 else 1
    rows = random.random(len(removed)) < kept
    features, removed, weights = features[rows], removed[rows], (weights / kept)[rows]
    edges = [_edges(column, removed) for column in features.T]
    bins = np.stack([np.searchsorted(*pair) for pair in zip(edges, features.T, strict=True)])
    logits, grown = risk.logits(features), []
    for _ in range(trees):
        chances = sigmoid(logits)
        slope, curve = weights * (removed - chances), weights * chances * (1 - chances)
        offered = random.choice(free, max(int(_FEATURES_A_TREE * len(free)), 1), replace=False)
        splits, leaf = _grow(bins, offered, slope, curve)
        values = (
            _RATE * np.bincount(leaf, slope, 1 << _DEPTH) / (np.bincount(leaf, curve, 1 << _DEPTH) + _DAMPING)
        )
        logits = logits + values[leaf]
        grown.append(([column for column, _ in splits], [edges[column][at] for column, at in splits], values))
    columns, cuts, leaves = zip(*grown, strict=True)
    return replace(
        risk,
        columns=np.vstack([risk.columns, columns]),
        cuts=np.vstack([risk.cuts, cuts]).astype(np.float32),
        leaves=np.vstack([risk.leaves, leaves]).astype(np.float32),
    )


def _linear(features: Floats, removed: Mask, weights: Floats, use: Collection[str]) -> Risk:
    names = [name for name in _PRIOR if name in use]
    columns, prior = [FEATURES.index(name) for name in names], np.array([_PRIOR[name] for name in names])
    fitted = fit_logistic(
        with_ones(np.log1p(features[:, columns])), removed * 1.0, weights, np.append(prior, -5), _PULL
    )
    slopes = np.zeros(len(FEATURES), np.float32)
    slopes[columns] = prior * np.maximum(fitted[:-1] / prior, _LEAST_SHARE)
    empty = (
        np.empty((0, _DEPTH), np.intp),
        np.empty((0, _DEPTH), np.float32),
        np.empty((0, 1 << _DEPTH), np.float32),
    )
    return Risk(FEATURES, float(fitted[-1]), slopes, *empty)


def _shifted(start: Risk, features: Floats, removed: Mask, weights: Floats) -> Risk:
    """The same model at these moderators' rate of removals."""
    logits, shift = start.logits(features), 0.0
    for _ in range(20):
        chances = sigmoid(logits + shift)
        shift += float(
            np.clip(weights @ (removed - chances) / (weights @ (chances * (1 - chances)) + 1), -1, 1)
        )
    return replace(start, bias=start.bias + shift)


def _edges(column: Floats, removed: Mask) -> Floats:
    """Cuts at quantiles, half of them of the removed messages. The last is one that nothing passes."""
    parts = (column[removed], _BINS // 2), (column, _BINS // 2 - 1)
    found = [
        np.quantile(part, np.arange(count) / count, method="lower") for part, count in parts if len(part)
    ]
    return np.pad(edges := np.unique(np.concatenate(found)), (0, _BINS - len(edges)), constant_values=np.inf)


def _grow(
    bins: Indices, offered: Indices, slope: Floats, curve: Floats
) -> tuple[list[tuple[int, int]], Indices]:
    """The best feature and bin for each level in turn, and the leaf that each row ends in."""
    leaf, splits = np.zeros(bins.shape[1], np.intp), []
    for level in range(_DEPTH):
        places = [leaf * _BINS + bins[column] for column in offered]
        left = [
            np.array([np.bincount(at, values, _BINS << level) for at in places])
            .reshape(len(offered), -1, _BINS)
            .cumsum(axis=2)
            for values in (slope, curve)
        ]
        right = [sums[..., -1:] - sums for sums in left]
        gains = np.sum([sums**2 / (curves + _DAMPING) for sums, curves in (left, right)], axis=(0, 2))
        best, at = divmod(int(gains.argmax()), _BINS)
        splits.append((int(offered[best]), at))
        leaf += (bins[offered[best]] > at) << level
    return splits, leaf
