"""A table's times, in the many ways that spreadsheets and scripts write them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from comity.errors import InputError
from comity.readers.logs.clock import Clock
from comity.readers.logs.stamps import DAY, not_a_time
from comity.readers.names import name_key

#: The names of columns that count from a start.
OFFSETS = "seconds offset offset_seconds content_offset_seconds time_in_seconds time_s elapsed video_time"
BLANKS = ("", "-", "none", "null", "nan", "na", "n/a")

_NUMBER = re.compile(r"[-+]?(?:\d{1,20}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d\d?)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. '’\xa0\u202f])\d{3}(?:\1\d{3}){0,5}(?:(?!\1)[.,]\d+)?")
_ROUNDED = re.compile(r"\d[.,]\d{1,8}[eE]\+?(?:0?9|1\d)")
_TWO_PARTS = re.compile(r"(-?)(\d{1,5}):(\d\d(?:\.\d+)?)")
#: A spreadsheet's day numbers for 1970, 2000 and 2100.
_EPOCH_DAY, _FIRST_DAY, _LAST_DAY = 25_569, 36_526, 73_051


@dataclass(frozen=True)
class Spelling:
    """How one column writes its times.

    :param minutes: whether "1:41" is minutes and seconds.
    :param days: whether a number is a spreadsheet's count of days.
    :param marks: the decimal marks that it is known to use.
    """

    minutes: bool
    days: bool
    marks: frozenset[str]

    def time(self, written: str, clock: Clock) -> float | None:
        if (number := _number(written)) is not None:
            if _ROUNDED.fullmatch(written):
                raise InputError(f"{not_a_time(written)}: a spreadsheet has rounded it")
            if (grouped := _GROUPED.fullmatch(written)) and grouped[1] not in self.marks:
                # 1,234 may be either, so the time before it decides.
                number = min(number, _ungrouped(grouped), key=lambda value: abs(value - clock.now))
            return self.of_number(number, clock)
        if self.minutes and (parts := _TWO_PARTS.fullmatch(written)):
            return clock.number((int(parts[2]) * 60 + float(parts[3])) * (-1 if parts[1] else 1))
        return None if written.lower() in BLANKS else clock.read(written)

    def of_number(self, number: float, clock: Clock) -> float:
        return clock.number(round((number - _EPOCH_DAY) * DAY, 0) if self.days else number)


def find_spelling(column: str, sample: list[Any]) -> Spelling:
    cells = [text for cell in sample if (text := cell_text(cell))]
    is_offset = name_key(column) in map(name_key, OFFSETS.split())
    plain = [cell for cell in cells if _NUMBER.fullmatch(cell) and not _GROUPED.fullmatch(cell)]
    typed = "" if all(isinstance(cell, str | None) for cell in sample) else "."
    marks = frozenset(".,").intersection("".join([*plain, typed]))
    return Spelling(is_offset or _in_minutes(cells), not is_offset and _in_days(column, cells), marks)


def with_date(time: str, day: str) -> str:
    """A time of day, after the date from another column."""
    day = day.removesuffix(" 00:00:00")
    if not re.match(r"\d\d?:", time) or ":" in day:
        return time
    if (number := _number(day)) is not None and _FIRST_DAY <= number < _LAST_DAY:
        day = str(date(1970, 1, 1) + timedelta(number - _EPOCH_DAY))
    return f"{day} {time}" if len(day) > 5 else time


def cell_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    return "" if cell is None else str(cell).strip()


def _in_minutes(cells: list[str]) -> bool:
    short = [found for cell in cells if (found := _TWO_PARTS.fullmatch(cell))]
    beside_hours = any(cell.count(":") == 2 for cell in cells)
    no_clock = any(found[1] or int(found[2]) > 23 for found in short)
    return bool(short) and (beside_hours or no_clock or short[0][2] == "0")


def _in_days(column: str, cells: list[str]) -> bool:
    numbers = [number for cell in cells if (number := _number(cell)) is not None]
    if not numbers or not all(_FIRST_DAY <= number < _LAST_DAY for number in numbers):
        return False
    return "date" in name_key(column) or any(abs(number - round(number, 3)) > 1e-6 for number in numbers)


def _number(written: str) -> float | None:
    if _NUMBER.fullmatch(written):
        return float(written.replace(",", "."))
    return _ungrouped(grouped) if (grouped := _GROUPED.fullmatch(written)) else None


def _ungrouped(grouped: re.Match[str]) -> float:
    return float(grouped[0].replace(grouped[1], "").replace(",", "."))
