"""The risk for one community: refitting it, blending a classifier into it, and measuring it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from comity.model.arrays import Floats, Mask, sigmoid
from comity.model.classifier import Classifier, Fold
from comity.model.risk import Risk
from comity.training.calibration import calibrate
from comity.training.chat.fit_risk import fit_risk, without_precedents
from comity.training.chat.history import History
from comity.training.chat.sampling import Period, natural
from comity.training.logistic import log_loss
from comity.training.metrics import auc, average_precision

_MOST_TREES, _TREES_A_REMOVAL = 200, 4
# A classifier helps if it lowers the dev loss by this share, and by more than three fitted numbers would.
_LEAST_GAIN, _CHANCE_GAIN = 0.05, 3.0


class Sample:
    """A period's messages at their natural rate, as a live channel sees them.

    Each is there twice: as in a channel that reports its removals, and then as in one that has reported none.
    """

    def __init__(self, history: History, period: Period, most: int, fold: Fold) -> None:
        self._history, self._fold = history, fold
        self._rows, self.counts = natural(history, period, most)
        self.removed: Mask = np.tile(np.arange(len(self._rows)) < len(period.removed), 2)
        self.weights = np.tile(self.counts / 2, 2)

    @cached_property
    def features(self) -> Floats:
        features = self._history.features(self._rows)
        return np.vstack([features, without_precedents(features)])

    def read_by(self, classifier: Classifier) -> Floats:
        inputs = [classifier.inputs.of(self._history.scene(row)) for row in self._rows.tolist()]
        return np.tile(classifier.logits(inputs, self._fold), (2, 1))

    def loss(self, logits: Floats) -> float:
        return log_loss(logits, self.removed * 1.0, self.weights)


@dataclass(frozen=True)
class Measures:
    auc: float
    auprc: float
    mean: float


def refits(start: Risk, train: Sample, seed: int) -> list[Risk]:
    """`start` at these moderators' rate of removals, and then with more and more new trees."""
    trees = min(_MOST_TREES, _TREES_A_REMOVAL * int(train.removed.sum()) // 2)
    grown = fit_risk(train.features, train.removed, train.weights, start=start, trees=trees, seed=seed)
    return [
        replace(grown, columns=grown.columns[:size], cuts=grown.cuts[:size], leaves=grown.leaves[:size])
        for size in len(start.leaves) + np.linspace(0, trees, 9).astype(int)
    ]


def best_alone(risks: list[Risk], dev: Sample) -> Risk:
    return min(risks, key=lambda risk: dev.loss(risk.logits(dev.features)))


def best_blend(risks: list[Risk], classifier: Classifier, dev: Sample) -> tuple[Risk, Classifier, bool]:
    """A risk, the classifier with its blend, and whether it helps that risk.

    Trees can learn a forbidden word by its length. So of blends that do about as well, the fewest trees win.
    """
    own, labels, found = dev.read_by(classifier), dev.removed * 1.0, []
    for risk in risks:
        logits = risk.logits(dev.features)
        weights = calibrate([logits, own[:, 0]], labels, dev.weights)
        blended = replace(classifier, blend=tuple(weights.tolist())) if weights[1] > 0 else classifier
        found.append((dev.loss(blended.blended(logits, own)), risk, blended, logits))
    enough = min(one[0] for one in found) + _CHANCE_GAIN
    loss, risk, blended, logits = next(one for one in found if one[0] <= enough)
    slope, bias = calibrate([logits], labels, dev.weights)
    without = dev.loss(slope * logits + bias)
    return risk, blended, without - loss > max(_LEAST_GAIN * without, _CHANCE_GAIN)


def measure(risk: Risk, classifier: Classifier | None, test: Sample) -> list[Measures]:
    """With removals reported, and with none."""
    logits = risk.logits(test.features)
    if classifier:
        logits = classifier.blended(logits, test.read_by(classifier))
    removed = np.repeat(test.removed[: len(test.counts)], test.counts)
    halves = (np.repeat(half, test.counts) for half in np.split(logits, 2))
    return [
        Measures(auc(removed, half), average_precision(removed, half), float(sigmoid(half).mean()))
        for half in halves
    ]
