"""Grouping a table's rows into batches, and pairing each with its verdicts."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from comity.errors import InputError
from comity.readers.rows import Row
from comity.readers.tables import Table
from comity.scanning.values import as_text
from comity.text.limits import SURELY_SMALL, check_size
from comity.verdict import Verdict, Verdicts

BATCH_ROWS = 4096
BATCH_CHARACTERS = 4_000_000

#: Takes batches of texts and gives their verdicts in order. It may take several before it gives any.
Judge = Callable[[Iterator[list[str]]], Iterator[Verdicts]]


@dataclass(frozen=True)
class Batch:
    """Rows in their order, with their texts and verdicts. That of a row with an `error` means nothing."""

    rows: list[Row]
    texts: list[str]
    verdicts: Verdicts

    @cached_property
    def bad(self) -> list[int]:
        return [at for at, row in enumerate(self.rows) if row.error]

    def flagged(self) -> Iterator[tuple[Row, str, Verdict]]:
        outcomes = self.verdicts.outcomes
        for at, (row, place) in enumerate(zip(self.rows, self.verdicts.places, strict=True)):
            if outcomes[place].flagged and not row.error:
                yield row, self.texts[at], self.verdicts[at]


def judged_batches(table: Table, column: str, judge: Judge) -> Iterator[Batch]:
    waiting: deque[tuple[list[Row], list[str]]] = deque()

    def asked() -> Iterator[list[str]]:
        for rows, texts in text_batches(table, column):
            waiting.append((rows, texts))
            yield texts

    for verdicts in judge(asked()):
        yield Batch(*waiting.popleft(), verdicts)


def text_batches(table: Table, column: str) -> Iterator[tuple[list[Row], list[str]]]:
    """A file is cut at the same rows on every run. A pipe is also cut wherever it has run dry."""
    rows: list[Row] = []
    texts: list[str] = []
    characters = 0
    is_pipe = table.path is None
    for row in table:
        text = "" if row.error else row.values.get(column)
        # Most rows need no closer look.
        if type(text) is not str or not 0 < len(text) <= SURELY_SMALL or text.isspace():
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
