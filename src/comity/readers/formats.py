"""Telling a table's format, and handing it to that format's reader."""

import re
from pathlib import PurePath

from comity.errors import InputError
from comity.readers.delimited import find_dialect, read_delimited
from comity.readers.json_rows import is_json_lines, read_json, read_json_lines
from comity.readers.rows import Contents, Row
from comity.readers.source import Source

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines")
#: Formats that cannot be read in one pass from the start.
NEED_A_FILE = ("json", "parquet", "xlsx")
#: Formats whose every cell is a string.
ALL_TEXT = ("csv", "tsv", "lines")

_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh91AY")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|$))')


def find_format(source: Source, text_keys: frozenset[str]) -> str:
    """Go by the contents where they are unmistakable, then by the extension, then by the first lines."""
    suffix = PurePath(source.name.lower().removesuffix(".gz")).suffix.removeprefix(".")
    for signature, found in _SIGNATURES.items():
        if source.start.startswith(signature):
            return found
    if source.start.startswith(_COMPRESSED):
        raise InputError(f"{source.name} is compressed. Unpack it, or pipe it to standard input.")
    if suffix in ("parquet", "xlsx"):
        return suffix
    _check_text(source)
    if suffix in ("csv", "tsv"):
        return suffix
    if suffix in ("jsonl", "ndjson") and not re.match(r"\s*(\[|\{\s*\n)", "".join(source.head)):
        return "jsonl"
    if suffix in ("json", "jsonl", "ndjson") or _JSON_START.match("".join(source.head)):
        return "jsonl" if is_json_lines(source.head, text_keys) else "json"
    dialect = find_dialect(source, text_keys)
    if dialect.header.place == 0 and len(dialect.names) == 1:
        return "csv" if dialect.header.names_text and suffix != "txt" else "lines"
    if not dialect.body:
        return "csv" if dialect.header.names_text and dialect.header.place == 0 else "lines"
    looks_like_cells = dialect.header.names_text or dialect.separator == "\t"
    return "csv" if looks_like_cells and dialect.agreement > 0.6 else "lines"


def read_format(source: Source, found: str, text_keys: frozenset[str], sheet: str | None) -> Contents:
    # These two are imported here because their libraries take a while to load.
    if found == "parquet" and source.path:
        from comity.readers.parquet import read_parquet

        return read_parquet(source.path, source.name)
    if found == "xlsx" and source.path:
        from comity.readers.workbook import read_workbook

        return read_workbook(source.path, source.name, text_keys, sheet)
    _check_text(source)
    if found == "json":
        return read_json(source, text_keys)
    if found == "jsonl":
        return read_json_lines(source)
    if found == "lines":
        lines = enumerate(source.lines(), 1)
        rows = (Row(number, {"text": line.rstrip("\r\n")}) for number, line in lines if not line.isspace())
        return Contents(["text"], rows, source.share_read)
    return read_delimited(source, text_keys, "\t,;|" if found == "tsv" else ",;\t|")


def _check_text(source: Source) -> None:
    head = "".join(source.head)
    if not head.strip():
        raise InputError(f"{source.name} is empty.")
    if source.head[0].count("\0") > 1 and head.count("\0") > len(head) // 20:
        raise InputError(f"{source.name} is binary, or UTF-16 with no byte-order mark. Save it as UTF-8.")
