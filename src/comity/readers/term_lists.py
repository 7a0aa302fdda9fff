"""Lists of terms: our own JSON, a table, plain lines, or the lexicons of Wiegand et al. 2018."""

import re
from pathlib import Path

from comity.errors import InputError
from comity.lexicon import storage
from comity.lexicon.overlay import undisguised
from comity.lexicon.terms import Term
from comity.readers.names import name_key
from comity.readers.source import Source
from comity.readers.tables import open_table
from comity.text.fold import Folder

_WIEGAND = re.compile(r"(.+)_(?:noun|verb|adj)\s+(TRUE|FALSE|-?\d[\d.E-]*)", re.IGNORECASE)
_TERM_COLUMNS = ("term", "terms", "word", "words", "phrase")
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")


def read_terms(path: Path, folder: Folder, *, abusive_only: bool) -> list[Term]:
    """The terms in a file.

    :param abusive_only: of Wiegand's entries, take those marked TRUE or scored above 0. The paper takes all.
    """
    if path.suffix.lower() == ".json":
        return list(storage.load(path))
    terms = (
        _from_table(path, folder)
        if path.suffix.lower() in _TABLES
        else _from_lines(path, folder, abusive_only)
    )
    if not terms:
        raise InputError(f"{path} holds no terms.")
    return terms


def _from_lines(path: Path, folder: Folder, abusive_only: bool) -> list[Term]:
    terms = []
    with path.open("rb") as stream:
        for number, line in enumerate(map(str.strip, Source(stream, str(path), path).lines()), 1):
            if entry := _WIEGAND.fullmatch(line):
                mark = entry[2].upper()
                if abusive_only and (mark == "FALSE" or mark.startswith("-")):
                    continue
                line = entry[1]
            if line and not line.startswith("#"):
                terms.append(_term(f"{path}, line {number}", line, folder))
    return terms


def _from_table(path: Path, folder: Folder) -> list[Term]:
    with open_table(path, text="term") as table:
        names = {name_key(column): column for column in table.columns}
        column = next((names[name] for name in _TERM_COLUMNS if name in names), None)
        if column is None and len(names) == 1 and table.format in ("csv", "tsv"):  # a bare list has no header
            return _from_lines(path, folder, abusive_only=True)
        column = column or table.column("term")
        terms = []
        for row in table:
            where = f"{path}, row {row.number}"
            if row.error:
                raise InputError(f"{where}: {row.error}")
            cells = {
                key: str(row.values.get(names.get(key, "")) or "").strip().lower()
                for key in ("norm", "state", "origin")
            }
            if written := str(row.values.get(column) or "").strip():
                terms.append(
                    _term(where, written, folder, **{key: cell for key, cell in cells.items() if cell})
                )
        return terms


def _term(where: str, written: str, folder: Folder, **fields: str) -> Term:
    try:
        return Term(undisguised(written, folder), **fields)  # type: ignore[arg-type]
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
