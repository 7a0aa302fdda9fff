"""Writing Parquet. A Parquet input's columns pass through untouched; other inputs' are given a type."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from arro3 import io
from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema

from comity.readers.formats import ALL_TEXT
from comity.readers.tables import Table
from comity.scanning.columns import Column, as_array, text_array
from comity.scanning.values import as_text

ROW_GROUP_ROWS = 65_536
_TYPES: dict[type, DataType] = {
    bool: DataType.bool(),
    int: DataType.int64(),
    float: DataType.float64(),
    str: DataType.string(),
    date: DataType.date32(),
    datetime: DataType.timestamp("us"),
}


def write_parquet(
    path: Path, header: Sequence[str], kinds: list[type], batches: Iterable[Sequence[Column]]
) -> None:
    _write(path, Schema(_fields(header, kinds)), (_arrays(columns, kinds) for columns in batches))


def extend_parquet(
    path: Path, table: Table, names: Sequence[str], kinds: list[type], batches: Iterable[Sequence[Column]]
) -> None:
    """Write a Parquet input's own columns, followed by the named ones."""
    source = io.read_parquet(str(table.path))
    own = [source.schema.field(place).with_name(name) for place, name in enumerate(table.columns)]
    schema = Schema([*own, *_fields(names, kinds)], metadata=source.schema.metadata)
    _write(path, schema, _side_by_side(iter(source), (_arrays(columns, kinds) for columns in batches)))


def _side_by_side(parts: Iterator[RecordBatch], batches: Iterable[list[Array]]) -> Iterator[list[Array]]:
    """The columns of both, though they are cut at different rows."""
    own: list[Array] = []
    for added in batches:
        while len(added[0]):
            if not own or not len(own[0]):
                own = next(parts).columns
            size = min(len(own[0]), len(added[0]))
            yield [array.slice(0, size) for array in (*own, *added)]
            own, added = ([array.slice(size) for array in arrays] for arrays in (own, added))


def _write(path: Path, schema: Schema, arrays: Iterator[list[Array]]) -> None:
    # arro3 turns whatever its source raises, Ctrl-C too, into a bare Exception.
    failures: list[BaseException] = []

    def parts() -> Iterator[RecordBatch]:
        try:
            for columns in arrays:
                yield RecordBatch.from_arrays(columns, schema=schema)
        except (Exception, KeyboardInterrupt) as failure:
            failures.append(failure)

    try:
        reader = RecordBatchReader.from_batches(schema, parts())
        io.write_parquet(reader, path, compression="snappy", max_row_group_size=ROW_GROUP_ROWS)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # on a full disk it may panic, which is no Exception
        failures.append(OSError(f"Cannot write the Parquet file: {error}"))
    if failures:
        raise failures[0]


def _fields(names: Sequence[str], kinds: Sequence[type]) -> list[Field]:
    return [Field(as_text(name), _TYPES[kind]) for name, kind in zip(names, kinds, strict=True)]


def column_kinds(table: Table) -> list[type]:
    """For each column, the type that holds all its values exactly. Where none does, text."""
    if table.format in ALL_TEXT:
        return [str] * len(table.columns)
    seen: dict[str, set[type]] = {name: set() for name in table.columns}
    largest = dict.fromkeys(table.columns, 0)
    with table.reopened() as rows:
        for row in rows:
            for name, value in row.values.items():
                seen[name].add(type(value))
                if type(value) is int:
                    largest[name] = max(largest[name], abs(value))
    return [_common_kind(seen[name] - {type(None)}, largest[name]) for name in table.columns]


def _common_kind(kinds: set[type], largest: int) -> type:
    if kinds == {int, float} and largest <= 2**53:
        return float
    if kinds == {date, datetime}:
        return datetime
    return kinds.pop() if len(kinds) == 1 and kinds <= _TYPES.keys() and largest < 2**63 else str


def _arrays(columns: Sequence[Column], kinds: list[type]) -> list[Array]:
    return [as_array(column, partial(_array, kind)) for column, kind in zip(columns, kinds, strict=True)]


def _array(kind: type, cells: Sequence[Any]) -> Array:
    if kind is str:
        return text_array(cells)
    if kind in (date, datetime):
        # arro3 builds no dates from Python objects, but parses them from ISO text.
        return text_array(cells).cast(_TYPES[kind])
    return Array(cells, _TYPES[kind])
