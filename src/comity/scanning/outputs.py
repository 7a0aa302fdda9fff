"""Checking where verdicts go, and writing them in the format that the extension names."""

import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Protocol, TypeVar

from comity.errors import InputError
from comity.scanning.delimited import write_delimited
from comity.scanning.excel import write_excel
from comity.scanning.parquet import write_parquet
from comity.scanning.values import as_ascii_json, as_json

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")
REPORT_SUFFIXES = (".html", ".htm")

Batch = TypeVar("Batch", contravariant=True)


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
    suffix = path.suffix.lower()
    rows = map(fields.rows, batches)
    if suffix == ".parquet":
        write_parquet(path, fields.header, fields.kinds(), rows)
    elif suffix == ".xlsx":
        write_excel(path, fields.header, chain.from_iterable(rows))
    elif suffix in (".csv", ".tsv"):
        write_delimited(path, "\t" if suffix == ".tsv" else ",", fields.header, rows)
    else:
        with path.open("wb") as stream:
            (_write_json if suffix == ".json" else write_json_lines)(stream, fields, batches)


def write_json_lines(stream: BinaryIO, fields: Fields[Batch], batches: Iterable[Batch]) -> None:
    encode = as_ascii_json if stream.isatty() else as_json
    for batch in batches:
        stream.write(b"\n".join(map(encode, fields.records(batch))) + b"\n")
        stream.flush()


def _write_json(stream: BinaryIO, fields: Fields[Batch], batches: Iterable[Batch]) -> None:
    stream.write(b"[")
    for place, batch in enumerate(batches):
        stream.write((b",\n" if place else b"\n") + b",\n".join(map(as_json, fields.records(batch))))
    stream.write(b"\n]\n")


def _is_source(target: Path, source: Path) -> bool:
    with suppress(OSError):
        read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
        return os.path.samestat(read, target.stat())
    return False
