"""Putting scores on the scale of probabilities, and choosing thresholds and gates, on dev rows."""

import numpy as np

from comity.model.arrays import Floats, logit
from comity.training.logistic import fit_logistic, with_ones

# However rare false flags are, a flag means "more likely than not".
LOWEST_THRESHOLD = 0.5
_HIGHEST_THRESHOLD = 0.99
_GATE_KEEPS, _GATE_FROM, _HIGHEST_GATE = 0.99, 0.3, 0.05


def calibrate(
    logits: list[Floats], labels: Floats, weights: Floats | None = None, prior: Floats | None = None
) -> Floats:
    """A weight for each logit, and a bias. Few rows leave them near `prior`, or the first logit as it is."""
    pull = 2.0 if prior is None else 50.0
    prior = np.eye(len(logits) + 1)[0] if prior is None else prior
    return fit_logistic(
        with_ones(*logits), labels, np.ones(len(labels)) if weights is None else weights, prior, pull
    )


def threshold_for(harmless_scores: Floats, false_flags: float) -> float:
    """The lowest threshold that flags at most this share of harmless texts."""
    if not len(harmless_scores):
        return LOWEST_THRESHOLD
    score = np.quantile(harmless_scores, 1 - false_flags, method="higher")
    return min(max((int(score * 100) + 1) / 100, LOWEST_THRESHOLD), _HIGHEST_THRESHOLD)


def gate_for(screen_scores: Floats, encoder_scores: Floats) -> float:
    """A screen score that lets through nearly every text that the encoder scores highly."""
    wanted = screen_scores[encoder_scores >= _GATE_FROM]
    return (
        min(float(np.quantile(wanted, 1 - _GATE_KEEPS, method="lower")), _HIGHEST_GATE)
        if len(wanted)
        else 0.0
    )


def settled_shift(screen_scores: Floats, encoder_scores: Floats) -> float:
    """How many logits too high the screen is for the texts that pass no gate, as a number to add."""
    if not len(screen_scores):
        return 0.0
    screen, encoder = logit(np.array([screen_scores.mean(), encoder_scores.mean()]))
    return round(min(float(encoder - screen), 0), 2)
