"""Parquet files, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, repeat
from pathlib import Path

from arro3.io import read_parquet as open_parquet

from comity.errors import InputError
from comity.readers.names import distinct_names
from comity.readers.rows import Contents, Row


def read_parquet(path: Path, name: str) -> Contents:
    with _explained(name):
        _check_ending(path)
        batches = open_parquet(path)
    columns = distinct_names(batches.schema.names)

    def rows() -> Iterator[Row]:
        number = 1
        with _explained(name):
            for batch in batches:
                cells = zip(*(column.to_pylist() for column in batch.columns), strict=True)
                yield from map(Row, count(number), map(dict, map(zip, repeat(columns), cells)))
                number += batch.num_rows

    return Contents(columns, rows())


def _check_ending(path: Path) -> None:
    """Catch the common damage here, since arro3 would panic on it and print to standard error."""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - 4, 0))
        if stream.read() != b"PAR1":
            raise ValueError("it is cut short, encrypted or in another format.")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # arro3 raises bare exceptions, and its panics are not even those.
        raise InputError(f"{name} is not a readable Parquet file: {error}") from None
