"""Ranking and calibration measures. One that the rows leave undefined is NaN."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from comity.model.arrays import Floats, Mask


def ranks(values: Floats) -> Floats:
    """Ranks from 1, with ties sharing their mean."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[places]


def auc(positive: Mask, scores: Floats) -> float:
    """The chance that a positive row outscores a negative one."""
    hits, misses = int(positive.sum()), int((~positive).sum())
    if not hits or not misses:
        return float("nan")
    return float((ranks(scores)[positive].sum() - hits * (hits + 1) / 2) / (hits * misses))


def average_precision(positive: Mask, scores: Floats) -> float:
    """The area under the precision-recall curve."""
    if not positive.any():
        return float("nan")
    _, places, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    hits = np.bincount(places, positive)
    return float((hits * np.cumsum(hits) / np.cumsum(counts)).sum() / hits.sum())


def spearman(labels: Floats, scores: Floats) -> float:
    if len(np.unique(labels)) < 2 or len(np.unique(scores)) < 2:
        return float("nan")
    return float(np.corrcoef(ranks(labels), ranks(scores))[0, 1])


def interval(measure: Callable[..., float], *columns: np.ndarray, draws: int = 200) -> tuple[float, float]:
    """The 95% bootstrap interval of `measure(*columns)`, resampling rows."""
    random, rows = np.random.default_rng(0), len(columns[0])
    samples = (random.integers(rows, size=rows) for _ in range(draws if rows else 0))
    values = np.array([measure(*(column[sample] for column in columns)) for sample in samples])
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.025, 0.975]) if len(values) else (np.nan, np.nan)
    return float(low), float(high)


def by_subspace(labels: Floats, scores: Floats, explicit: Mask) -> dict[str, dict[str, float]]:
    """The paper's two measures for all texts, for those with a lexicon term and for the others."""
    return {
        name: {
            "auc": auc(labels[rows] >= 0.5, scores[rows]),
            "spearman": spearman(labels[rows], scores[rows]),
        }
        for name, rows in subspaces(explicit).items()
    }


def subspaces(explicit: Mask) -> dict[str, Mask]:
    return {"all": np.ones_like(explicit), "explicit": explicit, "other": ~explicit}


def percent(value: float | None) -> str:
    return "-" if value is None or np.isnan(value) else f"{100 * value:.1f}"


def with_interval(results: Mapping[str, Any], measure: str) -> str:
    """A measure from `evaluation`, times 100 as the papers give it."""
    low, high = results[f"{measure}_interval"]
    return (
        "-"
        if results[measure] is None
        else f"{percent(results[measure])} ({percent(low)} to {percent(high)})"
    )
