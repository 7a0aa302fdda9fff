"""Writing CSV and TSV in which nothing runs as a formula. It goes by columns, which is far faster."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any

from arro3.core import Array, DataType, Table
from arro3.io import write_csv

from comity.scanning.values import as_text

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠].", re.DOTALL)
_NUMBER = re.compile(r"\s*[-+](\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?\s*")


def write_delimited(
    path: Path, separator: str, header: list[str], batches: Iterable[Iterable[list[Any]]]
) -> None:
    names = list(map(as_text, header))
    with path.open("wb") as stream:
        for rows in chain([[header]], batches):
            columns = [_array(cells) for cells in zip(*rows, strict=True)]
            # Through memory, so that a full disk is an ordinary OSError.
            lines = BytesIO()
            write_csv(Table.from_arrays(columns, names=names), lines, header=False, delimiter=separator)
            stream.write(lines.getvalue())


def _array(cells: Sequence[Any]) -> Array:
    kinds = set(map(type, cells)) - {NoneType}
    if kinds in ({float}, {bool}):
        return Array(cells, DataType.float64() if float in kinds else DataType.bool())
    if not kinds <= {str}:
        cells = list(map(as_text, cells))
    distinct = set(cells) - {None}
    changed = {cell: _harmless(cell) for cell in distinct if not cell.isascii() or _FORMULA.match(cell)}
    return Array(list(map(changed.get, cells, cells)) if changed else cells, DataType.string())


def _harmless(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    text = as_text(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
