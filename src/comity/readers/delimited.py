"""CSV and its kin, as spreadsheets and scripts write them."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from comity.errors import InputError
from comity.readers.header import SEARCHED_ROWS, Header, find_header, title_notes
from comity.readers.names import distinct_names
from comity.readers.rows import Contents, Row
from comity.readers.source import MAX_ROW_CHARACTERS, Source

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_UNCLOSED = "A quote is opened and never closed."

Record = tuple[list[str], str | None]


@dataclass(frozen=True)
class Dialect:
    """One way to read the first lines of a file."""

    separator: str
    grid: list[list[str]]
    header: Header

    @property
    def names(self) -> list[str]:
        return self.grid[self.header.place] if self.grid else []

    @property
    def body(self) -> list[list[str]]:
        return [cells for cells in self.grid[self.header.place + 1 :] if "".join(cells).strip()]

    @property
    def agreement(self) -> float:
        """The share of rows that are as wide as a header of several columns."""
        if len(self.names) < 2:
            return 0
        widths = [len(cells) for cells in [self.names, *self.body]]
        return widths.count(len(self.names)) / len(widths)


def find_dialect(source: Source, text_keys: frozenset[str], separators: str = ",;\t|") -> Dialect:
    """The separator that makes the most regular table. A tie goes to the wider, then the earlier."""
    declared = _SEPARATOR_LINE.fullmatch(source.head[0])
    dialects = []
    for separator in declared[1] if declared else separators:
        records = _records(source.head[bool(declared) :], separator, padded=True)
        grid = [cells for cells, _ in islice(records, SEARCHED_ROWS)]
        dialects.append(Dialect(separator, grid, find_header(grid, text_keys)))
    return max(dialects, key=lambda d: (d.header.names_text, d.agreement, len(d.names)))


def read_delimited(source: Source, text_keys: frozenset[str], separators: str) -> Contents:
    dialect = find_dialect(source, text_keys, separators)
    separator = dialect.separator
    declared = bool(_SEPARATOR_LINE.fullmatch(source.head[0]))
    # Spaces after separators are the file's style only if the header has them too.
    plain_header = next(islice(_records(source.head[declared:], separator), dialect.header.place, None), None)
    padded = plain_header is not None and all(name.startswith(" ") for name in plain_header[0][1:] or [""])

    records = enumerate(_records(islice(source.lines(), declared, None), separator, padded), 1)
    number, (names, error) = next(islice(records, dialect.header.place, None), (1, ([], None)))
    if error or not "".join(names).strip():
        raise InputError(f"{source.name}: row {number} is not a header. {error or 'It is empty.'}")

    ahead = [] if names[-1].strip() else list(islice(records, 1000))
    while not names[-1].strip() and not any(
        "".join(cells[len(names) - 1 :]).strip() for _, (cells, _) in ahead
    ):
        names.pop()
    columns = distinct_names(names)
    rows = _rows(chain(ahead, records), columns, separator)
    return Contents(columns, rows, source.share_read, title_notes(dialect.grid, dialect.header))


def _rows(records: Iterator[tuple[int, Record]], columns: list[str], separator: str) -> Iterator[Row]:
    width = len(columns)
    for number, (cells, error) in records:
        if not (cells and cells[0].strip()) and not any(map(str.strip, cells)):
            continue
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            if width > 1:
                error = error or f"The row has {len(cells)} cells and the header {width}. Quote its text."
            cells[width - 1] = separator.join(cells[width - 1 :])
        yield Row(number, dict(zip(columns, cells)), error)  # noqa: B905 - a keyword slows every row


def _records(lines: Iterable[str], separator: str, padded: bool = False) -> Iterator[Record]:
    """Each record's cells. The lines that a stray quote would swallow are read again, one by one."""
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": padded, "strict": True}
    rest = iter(lines)
    taken: list[str] = []
    again: list[str] = []

    def remembered() -> Iterator[str]:
        for line in chain(again, rest):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(remembered(), **options):
                taken.clear()
                yield cells, None
            return
        except csv.Error:
            # The quote that broke this record may rightly open a cell of the next.
            again = [taken.pop()] if len(taken) > 1 else []
            yield from (_lone_record(line, options) for line in taken)
            taken.clear()


def _lone_record(line: str, options: dict[str, Any]) -> Record:
    try:
        return next(csv.reader([line], **options)), None
    except csv.Error:
        # Quotes in pairs, as in `"Wow" she said`, come from a writer that quotes nothing.
        return line.rstrip("\r\n").split(options["delimiter"]), _UNCLOSED if line.count('"') % 2 else None
