"""Grouping a table's rows into batches, and judging each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from comity.errors import InputError
from comity.readers.rows import Row
from comity.readers.tables import Table
from comity.scanning.values import as_text
from comity.text.limits import MAX_TEXT_BYTES, check_size
from comity.verdict import Verdict

BATCH_ROWS = 4096
BATCH_CHARACTERS = 4_000_000

Judge = Callable[[list[str]], list[Verdict]]


@dataclass(frozen=True)
class Batch:
    """Rows in their order, each with its text and verdict. A row with an `error` has no verdict."""

    rows: list[Row]
    texts: list[str]
    verdicts: list[Verdict | None]

    def flagged(self) -> Iterator[tuple[Row, str, Verdict]]:
        for row, text, verdict in zip(self.rows, self.texts, self.verdicts, strict=True):
            if verdict and verdict.violations:
                yield row, text, verdict


def judged_batches(table: Table, column: str, judge: Judge) -> Iterator[Batch]:
    for rows, texts in text_batches(table, column):
        asked = distinct_texts(rows, texts)
        found = dict(zip(asked, judge(asked), strict=True))
        yield Batch(
            rows, texts, [None if row.error else found[t] for row, t in zip(rows, texts, strict=True)]
        )


def distinct_texts(rows: list[Row], texts: list[str]) -> list[str]:
    """What a batch needs verdicts on. Chat repeats itself a great deal."""
    return list({text: None for row, text in zip(rows, texts, strict=True) if not row.error})


def text_batches(table: Table, column: str) -> Iterator[tuple[list[Row], list[str]]]:
    """A file is cut at the same rows on every run. A pipe is also cut wherever it has run dry."""
    rows: list[Row] = []
    texts: list[str] = []
    characters = 0
    is_pipe = table.path is None
    for row in table:
        text = row.values.get(column)
        # Most rows need no closer look. A character takes four bytes at most.
        if not (isinstance(text, str) and 0 < len(text) <= MAX_TEXT_BYTES // 4) or text.isspace():
            try:
                text = _usable_text(text)
            except InputError as error:
                text, row.error = "", row.error or str(error)
        rows.append(row)
        texts.append(text)
        characters += len(text)
        if len(rows) == BATCH_ROWS or characters > BATCH_CHARACTERS or (is_pipe and table.caught_up):
            yield rows, texts
            rows, texts, characters = [], [], 0
    if rows:
        yield rows, texts


def _usable_text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        raise InputError("The text is a list or an object.")
    if isinstance(cell, bytes):
        # Some Parquet writers do not mark their strings as text.
        with suppress(UnicodeDecodeError):
            return _usable_text(cell.decode())
        raise InputError("The text is binary.")
    # pandas writes a missing value as NaN, the one value that differs from itself.
    text = as_text(cell) if cell == cell else ""
    if not text.strip():
        raise InputError("The row has no text.")
    check_size(text)
    return text
