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


def refit(start: Risk, train: Sample, dev: Sample, seed: int) -> Risk:
    """Go on from `start`, with as many new trees as do best on dev."""
    trees = min(_MOST_TREES, _TREES_A_REMOVAL * int(train.removed.sum()) // 2)
    grown = fit_risk(train.features, train.removed, train.weights, start=start, trees=trees, seed=seed)
    sizes = len(start.leaves) + np.linspace(0, trees, 9).astype(int)
    risks = (
        replace(grown, columns=grown.columns[:n], cuts=grown.cuts[:n], leaves=grown.leaves[:n]) for n in sizes
    )
    return min(risks, key=lambda risk: dev.loss(risk.logits(dev.features)))


def blend(classifier: Classifier, risk: Risk, dev: Sample) -> tuple[Classifier, bool]:
    """The classifier with its blend, and whether it helps."""
    logits, own = risk.logits(dev.features), dev.read_by(classifier)
    weights = calibrate([logits, own[:, 0]], dev.removed * 1.0, dev.weights)
    if weights[:2].min() <= 0:
        return classifier, False
    blended = replace(classifier, blend=tuple(weights.tolist()))
    slope, bias = calibrate([logits], dev.removed * 1.0, dev.weights)
    without = dev.loss(slope * logits + bias)
    gain = without - dev.loss(blended.blended(logits, own))
    return blended, gain > max(_LEAST_GAIN * without, _CHANCE_GAIN)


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
