"""Fitting the screen: Adagrad on soft labels, each score learning from its worst window."""

from collections.abc import Sequence

import numpy as np

from comity.model.arrays import Floats, logit, sigmoid
from comity.model.screen import BITS, Features, Screen
from comity.text.batch import SEPARATOR


def fit_screen(
    folded: Sequence[str],
    targets: Floats,
    weights: Floats,
    *,
    start: Screen | None = None,
    epochs: int = 4,
    rate: float = 0.5,
    damping: float = 0.1,
    seed: int = 0,
) -> Screen:
    """Fit one column for each column of `targets`, from `start` if given. `weights` may vary by column.

    :param damping: Adagrad's first accumulator. It keeps a word seen once from getting a large weight.
    """
    if start is None:
        table = np.zeros((1 << BITS, targets.shape[1]), np.float32)
        bias = np.stack([logit(targets.mean(axis=0)), np.zeros(targets.shape[1])]).astype(np.float32)
    else:
        table, bias = start.weights(), np.stack([start.bias, start.by_length])
    squares, bias_squares = np.full_like(table, damping), np.ones_like(bias)
    weights = weights.reshape(len(weights), -1)
    random = np.random.default_rng(seed)
    size = int(np.clip(len(folded) // 200, 16, 512))
    for epoch in range(epochs):
        step = rate * (1 - epoch / epochs)
        for batch in np.array_split(random.permutation(len(folded)), -(-len(folded) // size)):
            features = Features(SEPARATOR.join([folded[index] for index in batch]))
            rows, gradient, bias_gradient = _gradient(features, table, bias, targets[batch], weights[batch])
            squares[rows] = summed = squares.take(rows, axis=0) + gradient**2
            table[rows] = table.take(rows, axis=0) - step * gradient / np.sqrt(summed)
            bias_squares += bias_gradient**2
            bias -= step * bias_gradient / np.sqrt(bias_squares)
    return Screen.quantise(table, *bias)


def _gradient(
    features: Features, table: Floats, bias: Floats, targets: Floats, weights: Floats
) -> tuple[np.ndarray, Floats, Floats]:
    """The table rows that a batch touches, the gradient of its loss for them, and for the two biases."""
    words, columns = features.rows.shape[1], table.shape[1]
    running = np.zeros((words + 1, columns), np.float32)
    np.cumsum(table.take(features.rows, axis=0).sum(axis=0), axis=0, out=running[1:])
    windows = (running[features.window_ends] - running[features.window_starts]) * features.norms
    worst = np.maximum.reduceat(windows, features.first_windows)
    errors = (sigmoid(worst + bias[0] + features.lengths * bias[1]) - targets) * weights

    counts = np.diff(features.first_windows, append=len(windows))
    winners = windows == np.repeat(worst, counts, axis=0)
    ties = np.add.reduceat(winners, features.first_windows, dtype=np.float32)
    shares = winners * np.repeat(errors / ties, counts, axis=0) * features.norms
    changes = np.zeros_like(running)
    np.add.at(changes, features.window_starts, shares)
    np.subtract.at(changes, features.window_ends, shares)
    by_word = np.cumsum(changes[:-1], axis=0).T

    rows, places = np.unique(features.rows, return_inverse=True)
    gradient = [np.bincount(places.ravel(), np.tile(column, len(features.rows))) for column in by_word]
    return rows, np.array(gradient, np.float32).T, np.stack([errors, errors * features.lengths]).sum(axis=1)
