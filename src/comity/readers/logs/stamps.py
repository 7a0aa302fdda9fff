"""What one timestamp says, and what only a whole file of them can tell."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime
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
EITHER_ORDER = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)(?:[/-](?:\d{4}|\d\d))?(?![\d/-])")
_DOTTED = re.compile(r"(?<![\d.])\d\d?\. ?\d\d?\.")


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
    if either := EITHER_ORDER.search(date):
        if day_first is None and int(either[1]) != int(either[2]):
            raise UnknownOrder(f"{date!r} may have the day or the month first")
        if int(either[2 if day_first else 1]) > 12:
            raise InputError(f"{date!r} does not have the {'day' if day_first else 'month'} first")
    first = bool(day_first if either else _DOTTED.search(date))
    if len(re.findall(r"\d+|[^\W\d]{3,}", date)) < 2:
        raise not_a_time(date)
    try:
        day = parser.parse(
            re.sub("[年月]", "-", date).rstrip("日."),
            dayfirst=first,
            ignoretz=True,
            default=datetime(year, 1, 1),
        )
    except (ValueError, ArithmeticError):
        raise not_a_time(date) from None
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


def find_day_first(stamps: Iterable[Any]) -> bool | None:
    """Whether days come first, going by a number over 12 or by a night that the chat runs through."""
    by_night, previous = None, None
    for written in stamps:
        if not isinstance(written, str) or not (found := EITHER_ORDER.match(written.lstrip())):
            continue
        first, second = int(found[1]), int(found[2])
        if min(first, second) <= 12 < max(first, second) <= 31:
            return first > 12
        if previous and by_night is None and found[0] != previous[0]:
            near = [order for order in (True, False) if _gap(previous.string, written, order) < DAY / 2]
            by_night = near[0] if len(near) == 1 else None
        previous = found
    return by_night


def _gap(one: str, other: str, day_first: bool) -> float:
    try:
        start, end = (midnight(s.date, day_first) + s.seconds for s in map(split_stamp, (one, other)))
    except InputError:
        return math.inf
    return abs(end - start)


def not_a_time(written: Any) -> InputError:
    return InputError(f"{str(written)[:40]!r} is not a time")
