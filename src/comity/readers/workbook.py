"""Excel workbooks. The format's shared strings mean that a sheet is held in memory."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from comity.errors import InputError
from comity.readers.header import SEARCHED_ROWS, find_header, title_notes
from comity.readers.names import distinct_names, listed, name_key
from comity.readers.rows import Contents, Row


def read_workbook(path: Path, name: str, text_keys: frozenset[str], wanted: str | None) -> Contents:
    """Read the wanted sheet, or else the first that has a text column, or else the first."""
    sheets = _sheets(path, name, wanted)
    grids = [[_as_text(cells) for cells in islice(_cells(sheet), SEARCHED_ROWS)] for sheet in sheets]
    headers = [find_header(grid, text_keys) for grid in grids]
    sheet, grid, header = max(zip(sheets, grids, headers, strict=True), key=lambda found: found[2].names_text)
    columns = distinct_names(grid[header.place])
    notes = title_notes(grid, header)
    if others := [other.name for other in sheets if other is not sheet]:
        notes.append(f"Only the sheet {listed([sheet.name])} is read, not {listed(others)}.")
    reached = 0

    def rows() -> Iterator[Row]:
        nonlocal reached
        for reached, cells in islice(enumerate(_cells(sheet), 1), header.place + 1, None):
            if any(map(str.strip, _as_text(cells))):
                yield Row(reached, dict(zip(columns, cells, strict=True)))

    return Contents(columns, rows(), lambda: reached / (sheet.total_height + 1), notes)


def _sheets(path: Path, name: str, wanted: str | None) -> list[CalamineSheet]:
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            if wanted is None:
                titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            elif not (titles := [title for title in book.sheet_names if name_key(title) == name_key(wanted)]):
                raise InputError(f"{name} has no sheet {wanted!r}. It has {listed(book.sheet_names)}.")
            sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    except CalamineError as error:
        raise InputError(f"{name} is not a readable Excel workbook: {error}") from None
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise InputError(f"{name} is empty.")
    return sheets


def _cells(sheet: CalamineSheet) -> Iterator[list[Any]]:
    for cells in sheet.iter_rows(preserve_errors=True, empty_as_none=True):
        yield [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    # Excel stores 7 as 7.0.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell


def _as_text(cells: list[Any]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]
