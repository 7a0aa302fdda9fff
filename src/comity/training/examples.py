"""Labelled texts from a file."""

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
