"""Splitting chat by time, and drawing the unmoderated messages that stand against the removed ones."""

from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from comity.chat.window import WINDOW_SECONDS
from comity.model.arrays import Floats, Indices
from comity.training.chat.history import History

Negatives = Literal["stream", "paper", "nearby"]
_HELD_OUT_SHARE, _SMALL_HELD_OUT_SHARE, _FEW_REMOVALS = 0.1, 0.2, 1000
# A message that does not qualify is drawn only when those that do have run out.
_LAST_RESORT = 1e-30
_RISKY_SHARE = 0.05


class Period(NamedTuple):
    """The rows of one part of the split: the removals to learn from, and all that nobody removed."""

    removed: Indices
    kept: Indices


def split(history: History, removed: Indices) -> list[Period]:
    """Train, dev and test. Every channel is cut at the same shares of its chat, the latest part last."""
    sizes, stream = [], 0
    for _, streams in groupby(history.channels):
        first, stream = stream, stream + len(list(streams))
        sizes.append(history.edges[stream] - history.edges[first])
    shares = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    held = round(len(removed) * (_SMALL_HELD_OUT_SHARE if len(removed) < _FEW_REMOVALS else _HELD_OUT_SHARE))
    ordered = np.sort(shares[removed])
    cuts = [ordered[-count - 1 : len(ordered) - count + 1].mean() for count in (2 * held, held)]
    return periods(history, removed, np.searchsorted(cuts, shares))


def periods(history: History, removed: Indices, part: Indices) -> list[Period]:
    """:param part: 0, 1 or 2 for each row."""
    kept = np.ones(len(history), bool)
    kept[list(history.decisions)] = False
    return [Period(removed[part[removed] == n], np.flatnonzero(kept & (part == n))) for n in range(3)]


def chances_of(history: History, removed: Indices, how: Negatives) -> Floats:
    """Each row's weight in a draw.

    The paper takes no message from the two minutes before an action, and none from an author who was ever
    moderated. `nearby` takes any message from the two minutes on either side of a removed one.
    """
    weights = np.full(len(history), float(how != "nearby"))
    for row in removed.tolist():
        if how == "nearby":
            near = history.between(row, -WINDOW_SECONDS, WINDOW_SECONDS)
            weights[near.start : near.stop] += 1 / len(near)
        else:
            delay = history.decisions[row].delay
            near = history.between(row, delay - WINDOW_SECONDS, delay)
            weights[near.start : near.stop] = 0
    if how != "nearby":
        authors = history.columns["author"]
        weights[np.isin(authors, authors[history.removed_by("person", "bot", "unknown")])] = 0
    return weights


def draw(
    history: History, period: Period, chances: Floats, how: Negatives, each: int, random: np.random.Generator
) -> Indices:
    """`each` unmoderated rows for every removed one. Only `paper` takes them from any stream."""
    keys = np.log(chances[period.kept] + _LAST_RESORT) + random.gumbel(size=len(period.kept))
    if how != "paper":
        streams, counts = np.unique(history.stream_of(period.removed), return_counts=True)
        for stream, count in zip(streams, counts, strict=True):
            start, stop = period.kept.searchsorted(history.edges[stream : stream + 2])
            keys[start + np.argsort(-keys[start:stop])[: each * count]] = np.inf
    return np.sort(period.kept[np.argsort(-keys)[: each * len(period.removed)]])


def natural(history: History, period: Period, most: int) -> tuple[Indices, Indices]:
    """The removed rows, then at most about `most` others, with how many messages each row stands for.

    The few that the base model finds risky decide most measures, so they are thinned less.
    """
    by_risk = period.kept[np.argsort(-history.columns["risk"][period.kept], kind="stable")]
    risky, rest = np.split(by_risk, [int(len(by_risk) * _RISKY_SHARE)])
    risky_step = len(risky) // (most // 2) + 1
    rest_step = len(rest) // (most - len(risky) // risky_step) + 1
    chosen = period.removed, risky[::risky_step], rest[::rest_step]
    return np.concatenate(chosen), np.repeat([1, risky_step, rest_step], list(map(len, chosen)))
