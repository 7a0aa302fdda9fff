"""Splitting labelled texts into rows to train on, to tune on and to hold out."""

import numpy as np

from comity.errors import InputError
from comity.model.arrays import Mask
from comity.text.digest import digests
from comity.training.examples import Examples

FEWEST_OF_A_CLASS = 10
_HELD_OUT_SHARE = 0.1
_SMALL_HELD_OUT_SHARE, _SMALL_FILE = 0.2, 2000
_GROUP_DRAWS = 50


def split(examples: Examples, seed: int = 0) -> tuple[Examples, Examples, Examples]:
    """Train, validation and test rows, with no text in two of them and no group in two that we draw.

    The file's own split stands. What it lacks is drawn from its train rows.
    """
    random = np.random.default_rng(seed)
    parts = {name: examples.take(examples.splits == name) for name in ("train", "dev", "test")}
    grouped = any(examples.groups)
    rest = parts["train"] if grouped else parts["train"].distinct()
    _check_classes(rest.distinct(), FEWEST_OF_A_CLASS, "Training needs", "the rows to train on have")
    share = _SMALL_HELD_OUT_SHARE if len(rest) < _SMALL_FILE else _HELD_OUT_SHARE
    for name in ("test", "dev"):
        if not parts[name]:
            drawn = _draw_groups(rest, share, random) if grouped else _draw_rows(rest, share, random)
            parts[name], rest = rest.take(drawn), rest.take(~drawn)
    parts["train"] = rest

    seen = np.empty(0, np.uint64)
    for name, part in parts.items():
        distinct = part.distinct()
        keys = digests(distinct.texts)
        parts[name], seen = distinct.take(~np.isin(keys, seen)), np.append(seen, keys)
        _check_classes(parts[name], 1, "Each of the train, dev and test parts needs", f"the {name} part has")
    return parts["train"], parts["dev"], parts["test"]


def _check_classes(examples: Examples, fewest: int, who: str, where: str) -> None:
    yes = int(examples.positive.sum())
    if min(yes, len(examples) - yes) < fewest:
        raise InputError(
            f"{who} at least {fewest} distinct texts labelled yes (0.5 or more) and as many labelled no; "
            f"{where} {yes:,} and {len(examples) - yes:,}. Add rows, or check --label and --positive."
        )


def _draw_rows(examples: Examples, share: float, random: np.random.Generator) -> Mask:
    """The same share of each class. A text that recurs is too valuable to hold out, so it is drawn last."""
    drawn = np.zeros(len(examples), bool)
    for members in (examples.positive, ~examples.positive):
        order = random.permutation(np.flatnonzero(members))
        order = order[np.argsort(examples.counts[order] > 2, kind="stable")]
        drawn[order[: round(share * len(order))]] = True
    return drawn


def _draw_groups(examples: Examples, share: float, random: np.random.Generator) -> Mask:
    """Whole groups: of several random draws, the one that is nearest to the share of each class."""
    names, places, sizes = np.unique(examples.groups, return_inverse=True, return_counts=True)
    if len(names) < 2:
        raise InputError("Splitting by group needs at least three groups.")

    def draw() -> Mask:
        order = random.permutation(len(names))
        taken = int(np.searchsorted(np.cumsum(sizes[order]), share * len(examples))) + 1
        return np.isin(places, order[: min(taken, len(names) - 1)])

    def flaws(drawn: Mask) -> tuple[int, float]:
        shares = [float(drawn[members].mean()) for members in (examples.positive, ~examples.positive)]
        return sum(found in (0, 1) for found in shares), sum(abs(found - share) for found in shares)

    return min((draw() for _ in range(_GROUP_DRAWS)), key=flaws)
