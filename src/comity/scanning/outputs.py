"""Checking where a scan's results go, and writing them in the format that the extension names."""

import csv
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from comity.errors import InputError
from comity.readers.tables import Table
from comity.scanning.batches import Batch
from comity.scanning.excel import write_excel
from comity.scanning.fields import FlatFields, json_records
from comity.scanning.parquet import write_parquet
from comity.scanning.values import as_json, as_text

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")
REPORT_SUFFIXES = (".html", ".htm")

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠].", re.DOTALL)
_NUMBER = re.compile(r"\s*[-+](\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?\s*")


def check_target(target: Path, suffixes: Sequence[str], source: Path) -> None:
    """Refuse a file that cannot or must not be written."""
    if _is_source(target, source):
        raise InputError(f"{target} is the input file. Choose another name.")
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell the format of {target}. End its name in one of {', '.join(suffixes)}.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {target}: it is a folder or a device.")
    folder = target.resolve().parent
    if not folder.is_dir():
        raise InputError(f"Cannot write {target}: there is no folder {folder}.")
    try:
        # Opening it also finds a file that Excel has locked.
        with target.open("r+b") if target.exists() else tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None


def write_file(path: Path, table: Table, score_names: Sequence[str], batches: Iterable[Batch]) -> None:
    suffix = path.suffix.lower()
    fields = FlatFields(table, score_names)
    if suffix == ".parquet":
        write_parquet(path, table, fields, batches)
    elif suffix == ".xlsx":
        write_excel(path, table, fields, batches)
    elif suffix in (".csv", ".tsv"):
        _write_delimited(path, "\t" if suffix == ".tsv" else ",", fields, batches)
    else:
        with path.open("wb") as stream:
            (_write_json if suffix == ".json" else write_json_lines)(stream, table, batches)


def write_json_lines(stream: BinaryIO, table: Table, batches: Iterable[Batch]) -> None:
    for batch in batches:
        stream.write(b"\n".join(map(as_json, json_records(table, batch))) + b"\n")
        stream.flush()


def _write_json(stream: BinaryIO, table: Table, batches: Iterable[Batch]) -> None:
    stream.write(b"[")
    for place, batch in enumerate(batches):
        stream.write((b",\n" if place else b"\n") + b",\n".join(map(as_json, json_records(table, batch))))
    stream.write(b"\n]\n")


def _write_delimited(path: Path, separator: str, fields: FlatFields, batches: Iterable[Batch]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(map(_harmless, fields.header))
        for batch in batches:
            for cells in fields.rows(batch):
                writer.writerow([c if c is None or type(c) is float else _harmless(c) for c in cells])


def _harmless(value: Any) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _is_source(target: Path, source: Path) -> bool:
    with suppress(OSError):
        read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
        return os.path.samestat(read, target.stat())
    return False
