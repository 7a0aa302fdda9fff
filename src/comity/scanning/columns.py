"""A column on its way to a file: a cell for each row, or fewer cells and each row's place among them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from arro3.core import Array, DataType
from numpy.typing import NDArray

from comity.scanning.values import as_text


class Picked(NamedTuple):
    """:param places: for each row, its place among the cells, or null where the row has no value."""

    cells: Sequence[Any] | NDArray[np.float64]
    places: Array


Column = Sequence[Any] | Picked


def as_array(column: Column, convert: Callable[[Sequence[Any]], Array]) -> Array:
    """:param convert: makes an array of Python's values."""
    if not isinstance(column, Picked):
        return convert(column)
    cells, places = column
    return (Array.from_numpy(cells) if isinstance(cells, np.ndarray) else convert(cells)).take(places)


def as_cells(column: Column) -> Sequence[Any]:
    if not isinstance(column, Picked):
        return column
    cells = column.cells.tolist() if isinstance(column.cells, np.ndarray) else column.cells
    return [None if place is None else cells[place] for place in column.places.to_pylist()]


def text_array(cells: Sequence[Any]) -> Array:
    try:
        return Array(cells, DataType.string())
    except (TypeError, UnicodeEncodeError):
        return Array([None if cell is None else as_text(cell) for cell in cells], DataType.string())
