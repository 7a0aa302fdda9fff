"""Checking where verdicts go, and writing those that come row by row."""

import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, Protocol

from comity.errors import InputError
from comity.scanning.columns import Column
from comity.scanning.values import Encode
from comity.scanning.writing import Batch, write_lines, write_output

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")
REPORT_SUFFIXES = (".html", ".htm")


class Fields(Protocol[Batch]):
    """What to write for a batch, which is never empty: `records` in JSON, and `rows` in the other formats."""

    header: list[str]

    def kinds(self) -> list[type]: ...

    def rows(self, batch: Batch) -> Iterable[list[Any]]: ...

    def records(self, batch: Batch) -> Iterable[dict[str, Any]]: ...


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


def write_file(path: Path, fields: Fields[Batch], batches: Iterable[Batch]) -> None:
    write_output(path, _Turned(fields), batches)


def write_json_lines(stream: BinaryIO, fields: Fields[Batch], batches: Iterable[Batch]) -> None:
    write_lines(stream, _Turned(fields), batches)


class _Turned(Generic[Batch]):
    """Rows as the columns and lines that are written."""

    def __init__(self, fields: Fields[Batch]) -> None:
        self.header, self._fields = fields.header, fields

    def kinds(self) -> list[type]:
        return self._fields.kinds()

    def columns(self, batch: Batch) -> list[Column]:
        return list(zip(*self._fields.rows(batch), strict=True))

    def lines(self, batch: Batch, encode: Encode) -> Iterable[bytes]:
        return map(encode, self._fields.records(batch))


def _is_source(target: Path, source: Path) -> bool:
    with suppress(OSError):
        read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
        return os.path.samestat(read, target.stat())
    return False
