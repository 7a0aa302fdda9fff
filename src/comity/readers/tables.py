"""One way in for every kind of table: `with open_table(path) as table`."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

from comity.errors import InputError
from comity.readers.formats import FORMATS, NEED_A_FILE, find_format, read_format
from comity.readers.names import listed, name_key, text_keys
from comity.readers.packed import unpacked
from comity.readers.rows import Row
from comity.readers.source import Source, open_source, saved

_THREE_WORDS = re.compile(r"[^\W\d]\S*\s+\S+\s+\S*[^\W\d]")
_SAMPLED_ROWS = 100


class Table:
    """The rows of a file or pipe, to be iterated once.

    :ivar columns: the user's names. Reading JSON Lines from a pipe adds to them as new keys arrive.
    :ivar notes: sentences on any part of the file that is left out, such as a title or another sheet.
    :ivar path: the file that is read, or `None` for a pipe.
    """

    def __init__(self, source: Source, format: str, text: str | None, sheet: str | None) -> None:
        contents = read_format(source, format, text_keys(text), sheet)
        self.name = source.name
        self.path = source.path
        self.format = format
        self.columns = contents.columns
        self.notes = contents.notes
        self.share_read = contents.share_read
        self._rows = contents.rows
        self._source = source
        self._text = text
        self._sheet = sheet

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    @property
    def caught_up(self) -> bool:
        """Whether asking for another row may mean waiting for a pipe."""
        return self._source.caught_up

    def reopened(self) -> AbstractContextManager["Table"]:
        """The same file from its start. A pipe must have been opened with `as_file`."""
        return open_table(str(self.path), format=self.format, text=self._text, sheet=self._sheet)

    def column(self, name: str) -> str:
        """The column that goes by `name`, in any case or spacing, with or without a closing mark."""
        if name in self.columns:
            return name
        found = [column for column in self.columns if name_key(column) == name_key(name)]
        found = found or [column for column in self.columns if _bare(column) == _bare(name)]
        if len(found) > 1:
            raise InputError(
                f"{self.name} has several columns like {name!r}: {listed(found)}. Name one exactly."
            )
        if not found:
            raise InputError(f"{self.name} has no column {name!r}. It has {listed(self.columns)}.")
        return found[0]

    def text_column(self, name: str | None = None) -> str:
        """The named column, or else the one with a usual name, or else the only one that holds sentences."""
        if name is not None:
            return self.column(name)
        keys = text_keys()
        usual = [column for column in self.columns if name_key(column) in keys]
        usual = [column for column in usual if name_key(column) == "text"] or usual
        if len({name_key(column) for column in usual}) == 1:
            return usual[0]
        found = self.columns if len(self.columns) == 1 else self._holding_sentences(usual or self.columns)
        if len(found) != 1:
            candidates = listed(found or usual or self.columns)
            raise InputError(f"{self.name}: which column holds the text? Name one with --text: {candidates}.")
        lone_phrase = len(self.columns) == 1 and len(found[0].split()) > 1
        if lone_phrase or _THREE_WORDS.search(found[0][:200]) or self.columns[0].isdigit():
            raise InputError(
                f"{self.name} seems to have no header: it starts with {listed(self.columns)}. "
                "Add one, or name the text column with --text."
            )
        return found[0]

    def _holding_sentences(self, columns: list[str]) -> list[str]:
        sample = list(islice(self._rows, _SAMPLED_ROWS))
        self._rows = chain(sample, self._rows)

        def holds_sentences(column: str) -> bool:
            cells = [cell for row in sample if isinstance(cell := row.values.get(column), str) and cell]
            return sum(1 for cell in cells if _THREE_WORDS.search(cell[:200])) > len(cells) / 4

        return list(filter(holds_sentences, columns))


def _bare(name: str) -> str:
    """Forms and spreadsheets head a column "Removed?" or "Comment:"."""
    return name_key(name).rstrip("?:.*")


@contextmanager
def open_table(
    path: str | Path,
    *,
    format: str | None = None,
    text: str | None = None,
    sheet: str | None = None,
    as_file: bool = False,
) -> Iterator[Table]:
    """Open a table, gzipped or not. The path "-" is standard input.

    :param format: one of `FORMATS`, where neither the extension nor the contents tell.
    :param text: the text column's name, if the user gave one. It helps to find the header and the sheet.
    :param as_file: first copy a pipe to a temporary file, so that all its columns are known.
    """
    if format not in (None, *FORMATS):
        raise InputError(f"There is no format {format!r}. Use one of {', '.join(FORMATS)}.")
    with ExitStack() as stack:
        given = open_source(Path(path), stack)
        source = unpacked(given)
        if as_file or given.path:
            source = saved(source, stack)
        format = format or find_format(source, text_keys(text))
        if format in NEED_A_FILE:
            source = saved(source, stack)
        yield Table(source, format, text, sheet)
