"""Writing batches in the format that a file's extension names."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, Protocol, TypeVar

from comity.scanning.columns import Column, as_cells
from comity.scanning.delimited import write_delimited
from comity.scanning.excel import write_excel
from comity.scanning.parquet import write_parquet
from comity.scanning.values import Encode, as_ascii_json, as_json

Batch = TypeVar("Batch", contravariant=True)


class Layout(Protocol[Batch]):
    """What to write for a batch, which is never empty: `lines` of JSON, and `columns` in other formats."""

    header: list[str]

    def kinds(self) -> list[type]: ...

    def columns(self, batch: Batch) -> Sequence[Column]: ...

    def lines(self, batch: Batch, encode: Encode) -> Iterable[bytes]: ...


def write_output(path: Path, layout: Layout[Batch], batches: Iterable[Batch]) -> None:
    suffix = path.suffix.lower()
    blocks = map(layout.columns, batches)
    if suffix == ".parquet":
        write_parquet(path, layout.header, layout.kinds(), blocks)
    elif suffix == ".xlsx":
        rows = (row for columns in blocks for row in zip(*map(as_cells, columns), strict=True))
        write_excel(path, layout.header, rows)
    elif suffix in (".csv", ".tsv"):
        write_delimited(path, "\t" if suffix == ".tsv" else ",", layout.header, blocks)
    else:
        with path.open("wb") as stream:
            (_write_json if suffix == ".json" else write_lines)(stream, layout, batches)


def write_lines(stream: BinaryIO, layout: Layout[Batch], batches: Iterable[Batch]) -> None:
    encode = as_ascii_json if stream.isatty() else as_json
    for batch in batches:
        stream.write(b"\n".join([*layout.lines(batch, encode), b""]))
        stream.flush()


def _write_json(stream: BinaryIO, layout: Layout[Batch], batches: Iterable[Batch]) -> None:
    stream.write(b"[")
    for place, batch in enumerate(batches):
        stream.write((b",\n" if place else b"\n") + b",\n".join(layout.lines(batch, as_json)))
    stream.write(b"\n]\n")
