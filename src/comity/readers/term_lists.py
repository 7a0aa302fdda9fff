"""Lists of terms: our own JSON, a table, plain lines, or the lexicons of Wiegand et al. 2018."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from comity.errors import InputError
from comity.lexicon import storage
from comity.lexicon.overlay import undisguised
from comity.lexicon.terms import Term
from comity.readers.names import name_key
from comity.readers.source import Source
from comity.readers.tables import open_table
from comity.text.fold import Folder

_WIEGAND = re.compile(
    r'"?(.+)_(?:noun|verb|adj)"?[\s,;|]+"?(TRUE|FALSE|[-+]?\d+(?:[.,]\d+)?(?:E[-+]?\d+)?)"?', re.IGNORECASE
)
_SEPARATORS = ",;\t"
_TERM_COLUMNS = ("term", "terms", "word", "words", "phrase", "phrases")
_TEXT_TABLES, _OTHER_TABLES = (".csv", ".tsv"), (".xlsx", ".parquet", ".json", ".jsonl")

# Where in the file an entry stands, its words, and its other fields.
_Entry = tuple[str, str, dict[str, Any]]


def read_terms(path: Path, folder: Folder, *, abusive_only: bool) -> list[Term]:
    """The terms in a file.

    :param abusive_only: of Wiegand's entries, take those marked TRUE or scored above 0. The paper takes all.
    """
    if path.suffix.lower() == ".json" and re.search(rb'"format"\s*:', path.read_bytes()):
        return list(storage.load(path, lambda written: undisguised(written, folder)))
    terms = []
    for where, written, fields in _entries(path, abusive_only):
        try:
            terms.append(Term(undisguised(written, folder), **fields))
        except InputError as error:
            raise InputError(f"{path}, {where}: {error}") from None
    if not terms:
        raise InputError(f"{path} holds no terms.")
    return terms


def _entries(path: Path, abusive_only: bool) -> Iterator[_Entry]:
    if path.suffix.lower() in _OTHER_TABLES:
        return _from_table(path)
    with path.open("rb") as stream:
        stripped = (line.strip().rstrip(_SEPARATORS) for line in Source(stream, str(path), path).lines())
        lines = {number: line for number, line in enumerate(stripped, 1) if line and line[0] != "#"}
    if any(map(_WIEGAND.fullmatch, lines.values())):
        return _from_wiegand(path, lines, abusive_only)
    several_cells = any(separator in line for line in lines.values() for separator in _SEPARATORS)
    names_column = any(name_key(line.strip('"')) in _TERM_COLUMNS for line in list(lines.values())[:1])
    if path.suffix.lower() in _TEXT_TABLES and (several_cells or names_column):
        return _from_table(path)
    return _from_lines(path, lines)


def _from_wiegand(path: Path, lines: dict[int, str], abusive_only: bool) -> Iterator[_Entry]:
    for number, line in lines.items():
        if not (entry := _WIEGAND.fullmatch(line)):
            raise InputError(f"{path}, line {number}: expected word_noun, then TRUE, FALSE or a score.")
        mark = entry[2].upper().replace(",", ".")
        if not abusive_only or (mark == "TRUE" if mark.isalpha() else float(mark) > 0):
            yield f"line {number}", entry[1], {}


def _from_lines(path: Path, lines: dict[int, str]) -> Iterator[_Entry]:
    for number, line in lines.items():
        # "idiot, moron" is two terms and "go away, loser" is one.
        if any(separator in line for separator in _SEPARATORS):
            raise InputError(
                f"{path}, line {number}: is {line[:60]!r} one term or several? "
                "Write one a line, with no commas, semicolons or tabs."
            )
        yield f"line {number}", line, {}


def _from_table(path: Path) -> Iterator[_Entry]:
    with open_table(path, text="term") as table:
        names = {name_key(column): column for column in table.columns}
        column = next((names[name] for name in (*_TERM_COLUMNS, "text") if name in names), None)
        column = column or table.column("term")
        for row in table:
            if row.error:
                raise InputError(f"{path}, row {row.number}: {row.error}")
            cells = {key: str(row.values.get(name) or "").strip() for key, name in names.items()}
            fields = {key: cells[key].lower() for key in ("norm", "state", "origin") if cells.get(key)}
            if written := cells[name_key(column)]:
                yield f"row {row.number}", written, fields
