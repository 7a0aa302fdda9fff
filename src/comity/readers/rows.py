"""What the reader of each format hands over."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Row:
    """One row of a table.

    :param number: the row in a spreadsheet, the line in a file of lines, or else the place counted from 1.
    :param values: by column name. A row of JSON holds only its own keys.
    :param error: why the row could not be read. `values` then holds what could be saved.
    """

    number: int
    values: dict[str, Any]
    error: str | None = None


@dataclass(slots=True)
class Contents:
    """A table's columns and rows, with notes on any part of the file that was left out."""

    columns: list[str]
    rows: Iterator[Row]
    share_read: Callable[[], float | None] = lambda: None
    notes: list[str] = field(default_factory=list)
