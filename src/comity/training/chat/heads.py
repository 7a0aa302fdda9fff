"""Logistic heads on a frozen encoder, and the F1 of any classifier."""

from dataclasses import replace

import numpy as np

from comity.model.arrays import Floats, Mask
from comity.model.classifier import Classifier, Fold, InputEncoder
from comity.model.inputs import Inputs
from comity.training.chat.lessons import Lessons
from comity.training.logistic import fit_logistic, log_loss, with_ones

_DIRECTIONS = 128
_PULLS = (300.0, 30.0, 3.0)


def fit_heads(reader: InputEncoder, inputs: Inputs, lessons: Lessons, fold: Fold) -> Classifier:
    """Each head's pull towards zero is the one that does best on dev."""
    reader, train, dev = replace(reader, alone=inputs.context != "none"), lessons.train, lessons.dev
    features, dev_features = (reader.features(lesson.inputs, fold) for lesson in (train, dev))
    basis = _basis(features)
    reduced, dev_reduced = with_ones(features) @ basis, with_ones(dev_features) @ basis
    heads = []
    for yes, used, dev_yes, balanced in zip(
        train.yes.T, train.used.T, dev.yes.T, dev.balanced.T, strict=True
    ):
        rows = reduced[used], yes[used] * 1.0, np.ones(used.sum())
        fits = [fit_logistic(*rows, np.zeros(basis.shape[1]), pull) for pull in _PULLS]
        heads.append(fits[np.argmin([log_loss(dev_reduced @ fit, dev_yes, balanced) for fit in fits])])
    return Classifier(inputs, reader, lessons.names, basis @ np.array(heads).T)


def _basis(features: Floats) -> Floats:
    """Takes the features and a one to about their main directions, in standard units, and a constant."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    standard = (features - mean) / spread
    width = min(_DIRECTIONS, *standard.shape)
    directions = np.random.default_rng(0).standard_normal((standard.shape[1], width), np.float32)
    for _ in range(2):
        directions = np.linalg.qr(standard.T @ (standard @ directions))[0]
    basis = np.zeros((len(mean) + 1, width + 1), np.float32)
    basis[:-1, :-1] = directions / spread[:, None]
    # So large a constant leaves the bias all but free of the pull.
    basis[-1] = *(-mean @ basis[:-1, :-1]), 30
    return basis


def f1(yes: Mask, said_yes: Mask) -> float:
    """Of the class yes, or NaN if no row is in it."""
    return float(2 * (yes & said_yes).sum() / (yes.sum() + said_yes.sum())) if yes.any() else float("nan")


def f1_scores(classifier: Classifier, lessons: Lessons, fold: Fold) -> dict[str, float]:
    """On the test part, for each name that both have."""
    test = lessons.test
    said = dict(zip(classifier.names, classifier.logits(test.inputs, fold).T > 0, strict=True))
    columns = zip(lessons.names, test.yes.T, test.used.T, strict=True)
    return {name: f1(yes[used], said[name][used]) for name, yes, used in columns if name in said}
