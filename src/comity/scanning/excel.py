"""Writing an Excel workbook in which text is only ever text."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from comity.errors import InputError
from comity.readers.tables import Table
from comity.scanning.values import as_text

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL = 32_767
_TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def write_excel(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows past Excel's limit go on further sheets, and a text past its limit is cut."""
    from xlsxwriter import Workbook  # slow to load
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    rows = iter(rows)
    try:
        with Workbook(path, options) as book:
            styles = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
            ahead = list(islice(rows, 1))
            for number in count(1):
                sheet = book.add_worksheet(f"Verdicts {number}" if number > 1 else "Verdicts")
                sheet.freeze_panes(1, 0)
                sheet.set_row(0, None, book.add_format({"bold": True}))
                for place, name in enumerate(header):
                    sheet.set_column(place, place, max(12, min(len(name) + 2, 40)))
                for row, cells in enumerate(chain([header], ahead, islice(rows, MAX_ROWS - 1))):
                    for place, value in enumerate(cells):
                        _write_cell(sheet, row, place, value, styles)
                if not (ahead := list(islice(rows, 1))):
                    break
    except FileCreateError as error:
        raise OSError(f"Cannot write the workbook: {error}") from None


def check_fits(table: Table, header: Sequence[str]) -> None:
    """Read the input once, so that what Excel would cut off is refused before any scoring."""

    def refusal(what: str, limit: int) -> InputError:
        return InputError(f"{table.name}: {what} than Excel's limit of {limit:,}. Write .csv or .parquet.")

    if len(header) > MAX_COLUMNS:
        raise refusal("there are more columns", MAX_COLUMNS)
    with table.reopened() as rows:
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise refusal("there are more rows", MAX_ROWS)
            for text in map(as_text, (*row.values.values(), row.error)):
                if _fitted(text) != text:
                    raise refusal(f"a cell in row {row.number:,} has more characters", MAX_CELL)


def _fitted(text: str) -> str:
    """Excel counts in UTF-16, where an emoji takes two."""
    if len(text) <= MAX_CELL // 2 or len(units := text.encode("utf-16-le")) <= 2 * MAX_CELL:
        return text
    return units[: 2 * (MAX_CELL - 1)].decode("utf-16-le", errors="ignore") + "…"


def _write_cell(sheet: Any, row: int, place: int, value: Any, styles: dict[type, Any]) -> None:
    kind = type(value)
    if kind is bool:
        sheet.write_boolean(row, place, value)
    # Excel keeps 15 digits, so a longer ID goes as text.
    elif (kind is float and math.isfinite(value)) or (kind is int and abs(value) < 10**15):
        sheet.write_number(row, place, value)
    elif kind in styles and getattr(value, "tzinfo", None) is None and getattr(value, "year", 1901) > 1900:
        sheet.write_datetime(row, place, value, styles[kind])
    elif (text := _fitted(as_text(value))).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a string into the sheet as XML. In runs, it is escaped.
        sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:])
    elif text:
        sheet.write_string(row, place, text)
