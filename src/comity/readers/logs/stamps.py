"""What one timestamp says, and what only a whole file of them can tell."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from dateutil import parser

from comity.errors import InputError

DAY = 86_400
_LONGEST = 80
_CLOCK = re.compile(
    r"(?P<date>.*?)(?:^|(?<=\d)[T_]|,? (?:at |- )?)(?P<sign>^-)?(?P<hours>\d{1,3}):(?P<minutes>[0-5]?\d)"
    r"(?::(?P<seconds>[0-5]?\d|60)(?:[.,:](?P<fraction>\d+))?)? ?(?:(?P<half>[AP])\.? ?M\.?)?"
    r" ?(?:Z|(?:UTC|GMT)?(?P<zone>[+-][01]?\d(?::?[0-5]\d)?)?|(?P<named>[A-Z]{3,4}))(?: (?P<year>\d{4}))?",
    re.IGNORECASE,
)
#: A date that starts with its day or its month. With dots, the day is first everywhere.
_EITHER_ORDER = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)(?:[/-](?:\d{4}|\d\d))?(?![\d/-])")
_DOTTED = re.compile(r"\D*\d\d?\. ?\d\d?\.")


class UnknownOrder(InputError):
    """A date such as 02/09/2024, before anything has said which comes first."""


class Stamp(NamedTuple):
    """A written time. `seconds` count from midnight, and `zone` is seconds east of UTC."""

    date: str
    seconds: float
    tick: float
    zone: int | None = None
    has_half: bool = False


def split_stamp(written: str) -> Stamp:
    if len(written) > _LONGEST:
        raise not_a_time(written)
    if not (found := _CLOCK.fullmatch(" ".join(written.split()))):
        if ":" in written:
            raise not_a_time(written)
        return Stamp(written, 0, DAY)
    date, sign, hours, minutes, seconds, fraction, half, zone, _, year = found.groups()
    hour = int(hours) % 12 + (12 if half in "Pp" else 0) if half else int(hours)
    total = hour * 3600 + int(minutes) * 60 + float(f"{seconds or 0}.{fraction or 0}")
    tick = 10.0 ** -min(len(fraction), 6) if fraction else 1.0 if seconds else 60.0
    date = f"{date} {year}" if year else date
    return Stamp(date, -total if sign else total, tick, zone_seconds(zone) if zone else None, bool(half))


def zone_seconds(zone: str) -> int:
    """Of an offset such as +8, +0800 or -03:30."""
    digits = zone[1:].replace(":", "")
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return (hours * 3600 + minutes * 60) * (-1 if zone[0] == "-" else 1)


@lru_cache(maxsize=256)
def midnight(date: str, day_first: bool | None, year: int = 2000) -> float:
    """The Unix time at which a date starts in UTC. `year` is for a date that has none."""
    if either := _EITHER_ORDER.search(date):
        if day_first is None:
            raise UnknownOrder(f"{date!r} may have the day or the month first")
        if int(either[2 if day_first else 1]) > 12:
            raise InputError(f"{date!r} does not have the {'day' if day_first else 'month'} first")
    first = bool(day_first if either else _DOTTED.match(date))
    if len(re.findall(r"\d+|[^\W\d]{3,}", date)) < 2:
        raise not_a_time(date)
    plain = re.sub("[年月]", "-", date).rstrip("日.")
    try:
        day = parser.parse(plain, dayfirst=first, ignoretz=True, default=datetime(year, 1, 1))
    except (ValueError, ArithmeticError):
        raise not_a_time(date) from None
    if not 1970 <= day.year < 3000:
        raise not_a_time(date)
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


def find_day_first(stamps: Iterable[Any]) -> bool | None:
    """Whether days come first: by a number over 12, or by two close stamps such as those round a midnight."""
    by_neighbours, previous, matters = None, None, False
    for stamp in _with_dates(stamps):
        if (found := _EITHER_ORDER.search(stamp.date)) and not (previous and previous.date == stamp.date):
            first, second = int(found[1]), int(found[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                return first > 12
            matters = matters or first != second
            near = [order for order in (True, False) if previous and _gap(previous, stamp, order) < DAY / 2]
            if len(near) == 1 and by_neighbours is None:
                by_neighbours = near[0]
        previous = stamp
    return by_neighbours if matters else True


def _with_dates(stamps: Iterable[Any]) -> Iterator[Stamp]:
    for written in stamps:
        with suppress(InputError):
            if isinstance(written, str) and (stamp := split_stamp(written)).date:
                yield stamp


def _gap(one: Stamp, other: Stamp, day_first: bool) -> float:
    try:
        start = midnight(one.date, day_first)
        end = midnight(other.date, day_first, year_at(start))
    except InputError:
        return math.inf
    return abs(end + other.seconds - start - one.seconds)


def year_at(time: float) -> int:
    return (datetime(1970, 1, 1) + timedelta(seconds=time)).year


def not_a_time(written: Any) -> InputError:
    return InputError(f"{str(written)[:40]!r} is not a time")
