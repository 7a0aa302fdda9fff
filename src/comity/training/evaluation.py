"""How well scores agree with labels."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from comity.model.arrays import Floats
from comity.model.model import Model
from comity.model.scorer import Effort, Scorer
from comity.text.digest import digests
from comity.training.examples import Examples
from comity.training.metrics import auc, average_precision, interval, spearman, subspaces

_BINS = 10


def evaluate_model(model: Model, examples: Examples, score: str, effort: Effort = "auto") -> dict[str, Any]:
    """Plain JSON values. The results for all rows are at the top; a measure that is undefined is `None`."""
    labels, folded = examples.labels, model.folder().fold_many(examples.texts)
    threshold = model.thresholds(effort)[score]
    scores = Scorer(model, effort, {score: threshold}).score(folded)[:, model.names.index(score)]
    explicit = model.part_for(score).heads.split.found_in(folded)
    results = {name: _ranking(labels[rows], scores[rows]) for name, rows in subspaces(explicit).items()}
    return {"model": model.version, "score": score} | results.pop("all") | results | {
        "trained_on": int(np.isin(digests(examples.texts), model.trained_on).sum()),
        "default": _at_threshold(labels, scores, threshold),
        "thresholds": [_at_threshold(labels, scores, step / 20) for step in range(1, 20)],
        "calibration": _calibration(labels, scores),
    }  # fmt: skip


def _at_threshold(labels: Floats, scores: Floats, threshold: float) -> dict[str, float | None]:
    positive, flagged = labels >= 0.5, scores >= threshold
    return {
        "threshold": threshold,
        "precision": _mean(positive[flagged]),
        "recall": _mean(flagged[positive]),
        "false_flag_rate": _mean(flagged[~positive]),
    }


def _ranking(labels: Floats, scores: Floats) -> dict[str, Any]:
    positive = labels >= 0.5
    results: dict[str, Any] = {"rows": len(labels), "positives": int(positive.sum())}
    measures: dict[str, Callable[..., float]] = {"auc": auc, "spearman": spearman, "auprc": average_precision}
    for name, measure in measures.items():
        truth = labels if name == "spearman" else positive
        results[name] = _number(measure(truth, scores))
        results[f"{name}_interval"] = [_number(end) for end in interval(measure, truth, scores)]
    return results


def _calibration(labels: Floats, scores: Floats) -> dict[str, Any]:
    """The mean label beside the mean score in each tenth of the scale, and the mean gap between them."""
    places = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    members = [places == place for place in np.unique(places)]
    gap = sum(abs(float((scores[rows] - labels[rows]).sum())) for rows in members) / len(labels)
    bins = [
        {"rows": int(rows.sum()), "score": _mean(scores[rows]), "label": _mean(labels[rows])}
        for rows in members
    ]
    return {"error": _number(gap), "bins": bins}


def _mean(values: np.ndarray) -> float | None:
    return _number(float(values.mean())) if len(values) else None


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 5)
