"""Writing CSV and TSV in which nothing runs as a formula."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any

from arro3.core import Array, DataType, Table
from arro3.io import write_csv

from comity.scanning.columns import Column, as_array, text_array
from comity.scanning.values import as_text

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠].", re.DOTALL)
_NUMBER = re.compile(r"\s*[-+](\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?\s*")


def write_delimited(
    path: Path, separator: str, header: list[str], batches: Iterable[Sequence[Column]]
) -> None:
    names = list(map(as_text, header))
    with path.open("wb") as stream:
        for columns in chain([[[name] for name in header]], batches):
            table = Table.from_arrays([as_array(column, _array) for column in columns], names=names)
            # Through memory, so that a full disk is an ordinary OSError.
            lines = BytesIO()
            write_csv(table, lines, header=False, delimiter=separator)
            stream.write(lines.getvalue())


def _array(cells: Sequence[Any]) -> Array:
    kinds = set(map(type, cells)) - {NoneType}
    if kinds in ({float}, {bool}):
        return Array(cells, DataType.float64() if float in kinds else DataType.bool())
    if not kinds <= {str}:
        cells = list(map(as_text, cells))
    # An apostrophe goes before what a spreadsheet would run.
    formulas = filter(_FORMULA.match, set(cells) - {None})
    quoted = {cell: f"'{cell}" for cell in formulas if not _NUMBER.fullmatch(cell)}
    return text_array(list(map(quoted.get, cells, cells)) if quoted else cells)
