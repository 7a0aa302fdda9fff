"""Labelled texts from a file, and their split into rows to train on, to tune on and to hold out."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from comity.errors import InputError, TextTooLong
from comity.model.arrays import Floats, Mask
from comity.readers.names import listed, name_key
from comity.readers.rows import Row
from comity.readers.tables import open_table
from comity.text.digest import digests
from comity.text.limits import check_size
from comity.training.labels import label_column, parse_label

FEWEST_OF_A_CLASS = 10
_HELD_OUT_SHARE = 0.1
_SMALL_HELD_OUT_SHARE, _SMALL_FILE = 0.2, 2000
_GROUP_DRAWS = 50
_SPLIT_NAMES = {"train": "train training", "dev": "dev val valid validation", "test": "test testing holdout"}
_SPLITS = {word: name for name, words in _SPLIT_NAMES.items() for word in words.split()}


@dataclass(frozen=True)
class Examples:
    """`labels` is NaN for a file read without them. `counts` is how many rows each text stands for."""

    texts: list[str]
    labels: Floats
    groups: np.ndarray
    splits: np.ndarray
    counts: np.ndarray
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, texts: list[str], labels: ArrayLike, splits: ArrayLike = "train", groups: ArrayLike = ""
    ) -> "Examples":
        columns = (np.broadcast_to(column, len(texts)) for column in (groups, splits))
        return cls(texts, np.asarray(labels, np.float32), next(columns), next(columns), np.ones(len(texts)))

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def positive(self) -> Mask:
        return self.labels >= 0.5

    def take(self, chosen: np.ndarray) -> "Examples":
        at = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        texts = [self.texts[index] for index in at.tolist()]
        return Examples(texts, self.labels[at], self.groups[at], self.splits[at], self.counts[at])

    def distinct(self) -> "Examples":
        """Each text once, whatever its case and spacing, with the mean of its labels."""
        _, firsts, places = np.unique(digests(self.texts), return_index=True, return_inverse=True)
        counts = np.bincount(places, self.counts)
        labels = (np.bincount(places, self.labels * self.counts) / counts).astype(np.float32)
        return replace(self.take(firsts), labels=labels, counts=counts)


@dataclass(frozen=True)
class Columns:
    """Which columns to read. `label` and `text` are looked for by their usual names if not given."""

    text: str | None = None
    label: str | None = None
    positive: str | None = None
    group: str | None = None


def read_examples(path: Path, columns: Columns, *, labelled: bool = True) -> Examples:
    """Rows with no text or label are left out and counted in `notes`. A meaningless label is an error."""
    found, skipped = [], []
    with open_table(path, text=columns.text) as table:
        text_name = table.text_column(columns.text)
        label_name = label_column(table, columns.label) if labelled else None
        group_name = table.column(columns.group) if columns.group else None
        split_name = next((name for name in table.columns if name_key(name) == "split"), None)
        for row in table:
            try:
                text = _text(row, text_name)
                label = (
                    parse_label(row.values.get(label_name), columns.positive)
                    if text and label_name
                    else np.nan
                )
            except ValueError as error:
                raise InputError(
                    f"{table.name}, row {row.number}: {error}. Name the values that mean yes with --positive."
                ) from None
            if not text or label is None:
                skipped.append(row.number)
                continue
            # A row with no group is a group of its own.
            group = (_cell(row, group_name).strip() or f" {row.number}") if group_name else ""
            found.append((text, label, group, name_key(_cell(row, split_name))))
        notes = list(table.notes)
        if not found:
            raise InputError(f"{table.name} has no row with a text{' and a label' * labelled}.")
    if skipped:
        notes.append(
            f"Left out {len(skipped):,} empty, unlabelled or unreadable rows, from row {skipped[0]}."
        )
    texts, labels, groups, words = zip(*found, strict=True)
    if unknown := sorted(set(words) - {"", *_SPLITS}):
        notes.append(f"Rows whose split is {listed(unknown, 3)}, and not dev or test, count as train.")
    splits = [_SPLITS.get(word, "train") for word in words]
    return replace(Examples.of(list(texts), labels, splits, np.array(groups, object)), notes=notes)


def _cell(row: Row, column: str | None) -> str:
    return "" if column is None or (value := row.values.get(column)) is None else str(value)


def _text(row: Row, column: str) -> str:
    """A row's text, or nothing if it cannot be used."""
    text = _cell(row, column)
    try:
        check_size(text)
    except TextTooLong:
        return ""
    return "" if row.error or text.isspace() else text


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
