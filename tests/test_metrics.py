import math

import numpy as np
import pytest

from comity.training import metrics

POSITIVE = np.array([False, False, True, True])


def test_ties_share_their_mean_rank():
    assert metrics.ranks(np.array([0.3, 0.1, 0.3, 0.9])).tolist() == [2.5, 1, 2.5, 4]


@pytest.mark.parametrize(
    ("scores", "auc", "average_precision"),
    [
        ([0.1, 0.2, 0.8, 0.9], 1, 1),
        ([0.1, 0.4, 0.35, 0.8], 3 / 4, (1 + 2 / 3) / 2),
        ([0.1, 0.5, 0.5, 0.8], 3.5 / 4, (1 + 2 / 3) / 2),
        ([0.5, 0.5, 0.5, 0.5], 1 / 2, 1 / 2),
        ([0.9, 0.8, 0.2, 0.1], 0, (1 / 3 + 2 / 4) / 2),
    ],
)
def test_areas_match_worked_examples(scores, auc, average_precision):
    assert metrics.auc(POSITIVE, np.array(scores)) == pytest.approx(auc)
    assert metrics.average_precision(POSITIVE, np.array(scores)) == pytest.approx(average_precision)


@pytest.mark.parametrize(
    ("labels", "scores", "expected"),
    [
        ([0, 0.2, 0.4, 1], [1, 10, 100, 1000], 1),
        ([0, 0.2, 0.4, 1], [4, 3, 2, 1], -1),
        ([0, 0.2, 0.4, 1], [1, 3, 2, 4], 1 - 6 * 2 / (4 * 15)),
        ([0, 0, 1, 1], [1, 2, 3, 4], 4 / math.sqrt(4 * 5)),
    ],
)
def test_spearman_matches_worked_examples(labels, scores, expected):
    assert metrics.spearman(np.array(labels), np.array(scores)) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [0, 3])
def test_measures_are_undefined_without_both_classes(rows):
    labels, scores = np.zeros(rows), np.arange(rows, dtype=float)
    found = (
        metrics.auc(labels > 0, scores),
        metrics.average_precision(labels > 0, scores),
        metrics.spearman(labels, scores),
        *metrics.interval(metrics.auc, labels > 0, scores),
    )
    assert np.isnan(found).all()


def test_the_interval_of_a_mean_is_two_standard_errors_and_repeats():
    values = np.arange(400) % 2
    found = metrics.interval(np.mean, values, draws=2000)
    assert found == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)
    assert found == metrics.interval(np.mean, values, draws=2000)


def test_each_subspace_is_measured_on_its_own_rows():
    labels, scores = np.array([0.1, 0.9, 0.4, 0.5]), np.array([0.1, 0.9, 0.6, 0.5])
    found = metrics.by_subspace(labels, scores, np.array([True, True, False, False]))
    assert {name: one["auc"] for name, one in found.items()} == {"all": 0.75, "explicit": 1, "other": 0}


def test_measures_print_times_100_and_undefined_ones_as_a_dash():
    assert metrics.with_interval({"auc": 0.912, "auc_interval": [0.9, 0.95]}, "auc") == "91.2 (90.0 to 95.0)"
    assert metrics.with_interval({"auc": None, "auc_interval": [None, None]}, "auc") == "-"
