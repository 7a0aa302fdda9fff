"""Logistic regression on soft labels, pulled towards weights that are already good."""

import numpy as np

from comity.model.arrays import Floats, sigmoid


def with_ones(*columns: Floats) -> Floats:
    return np.column_stack([*columns, np.ones(len(columns[0]))]).astype(np.float32)


def log_loss(logits: Floats, labels: Floats, weights: Floats | float = 1.0) -> float:
    return float((weights * (np.logaddexp(0, logits, dtype=float) - labels * logits)).sum())


def fit_logistic(inputs: Floats, labels: Floats, weights: Floats, prior: Floats, pull: float) -> Floats:
    """Newton's method on the weighted log loss plus `pull / 2` times the squared distance from `prior`.

    With no rows, that is the prior.
    """

    def objective(candidate: Floats) -> float:
        return log_loss(inputs @ candidate, labels, weights) + pull / 2 * float(
            ((candidate - prior) ** 2).sum()
        )

    fitted = prior.astype(np.float32)
    best = objective(fitted)
    for _ in range(25):
        chances = sigmoid(inputs @ fitted)
        gradient = inputs.T @ (weights * (chances - labels)).astype(np.float32) + pull * (fitted - prior)
        scaled = inputs * np.sqrt(weights * chances * (1 - chances), dtype=np.float32)[:, None]
        step = np.linalg.solve(scaled.T @ scaled + pull * np.eye(len(prior)), gradient).astype(np.float32)
        size = next(
            (
                size
                for size in 0.5 ** np.arange(12, dtype=np.float32)
                if objective(fitted - size * step) < best
            ),
            None,
        )
        if size is None:
            break
        fitted = fitted - size * step
        earlier, best = best, objective(fitted)
        if earlier - best < 1e-3 * best:
            break
    return fitted
