"""Messages, flags and removals over time, in bins that widen as the log grows."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from markupsafe import Markup

from comity.charts import bar_strips
from comity.readers.logs import Log
from comity.readers.logs.stamps import DAY
from comity.replaying.playback import Row
from comity.replaying.wording import clock, counted, length, stretch

_FEWEST_BINS, MOST_BINS = 24, 120
_EMPTY = (0, 0, 0)
# More empty bins in a row than this are drawn as a break.
_LONGEST_PAUSE, _MOST_BREAKS, _BREAK_SLOTS = 15, 6, 2
# How much of the axis a label needs on a phone.
_TIME_SHARE, _DATE_SHARE = 0.17, 0.24
# Each width is a multiple of the one before, so that bins merge whole.
_SECONDS = (1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY)
_MESSAGES = (1, 5, 10, 50, 100, 500, 1000, 5000, 10_000)
_ROUND_SECONDS = sorted((*_SECONDS, 2, 15, 120, 900, 7200))


class Chart(NamedTuple):
    """:param bar: how much a bar stands for, in words."""

    picture: Markup
    bar: str
    breaks: bool


class Timeline:
    """Only bins with a message are kept, so days between streams and stray dates cost nothing."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._widths = _growing(_SECONDS if log.tick else _MESSAGES)
        self._width = next(width for width in self._widths if width >= (log.tick or 1))
        self._bins: dict[int, list[int]] = {}

    def add(self, rows: list[Row]) -> None:
        bins, width = self._bins, self._width
        for _, verdict, line, *_ in rows:
            place = int((line.message.time or 0) // width)
            counts = bins.get(place) or bins.setdefault(place, [0, 0, 0])
            counts[0] += 1
            if verdict.violations:
                counts[1] += 1
            if line.removal:
                counts[2] += 1
        while len(self._bins) > MOST_BINS:
            self._widen()

    def chart(self) -> Chart:
        while (slots := self._slots()).count(None) > _MOST_BREAKS * _BREAK_SLOTS or len(slots) > MOST_BINS:
            self._widen()
        log, width = self._log, self._width
        columns = zip(*(_EMPTY if at is None else self._bins.get(at, _EMPTY) for at in slots), strict=True)
        strips = dict(zip(("Messages", "Flagged", "Removed"), columns, strict=True))
        if not any(strips["Removed"]):
            del strips["Removed"]
        if not log.tick:
            del strips["Messages"]
        hints = [None if at is None else stretch(at * width, (at + 1) * width - 1, log) for at in slots]
        picture = bar_strips(strips, hints, self._labels(slots))
        return Chart(picture, length(width) if log.tick else counted(width, "message"), None in slots)

    def _widen(self) -> None:
        narrow, bins = self._width, self._bins
        self._width, self._bins = next(self._widths), {}
        for place, counts in bins.items():
            merged = self._bins.setdefault(place * narrow // self._width, [0, 0, 0])
            merged[:] = map(sum, zip(merged, counts, strict=True))

    def _slots(self) -> list[int | None]:
        """The bins to draw from left to right, with `None` in a break."""
        places = sorted(self._bins)
        slots: list[int | None] = [*places[:1]]
        for before, place in pairwise(places):
            paused = place - before - 1 > _LONGEST_PAUSE
            slots += [*[None] * _BREAK_SLOTS, place] if paused else range(before + 1, place + 1)
        return [*slots, *range(places[-1] + 1, places[-1] + 1 + _FEWEST_BINS - len(slots))]

    def _labels(self, slots: list[int | None]) -> dict[int, tuple[str, str]]:
        """Round times that fit side by side. Where there are breaks, each stretch's start comes first."""
        width, timed = self._width, self._log.tick is not None
        times = {slot: place * width for slot, place in enumerate(slots) if place is not None}
        dates = self._log.dated and len({time // DAY for time in times.values()}) > 1
        room = len(slots) * (_DATE_SHARE if dates else _TIME_SHARE)
        steps = _growing(_ROUND_SECONDS) if timed else (n * 10**e for e in count() for n in (1, 2, 5))
        step = next(step for step in steps if step >= room * width and step % width == 0)
        starts = [slot for slot in times if slot - 1 not in times]
        rounds = [slot for slot, time in times.items() if time % step == 0]
        chosen: list[int] = []
        for slot in starts + rounds if len(starts) > 1 else rounds + starts:
            if all(abs(slot - other) >= room for other in chosen) and slot + 0.8 * room <= len(slots):
                chosen.append(slot)
        labels, shown = {}, ""
        for slot in sorted(chosen):
            time, day = self._label(times[slot], all(times[other] % 60 == 0 for other in chosen))
            labels[slot], shown = (time, "" if day == shown else day), day
        return labels

    def _label(self, time: int, in_minutes: bool) -> tuple[str, str]:
        if not self._log.tick:
            return f"{time:,}", ""
        day, _, hour = clock(time, self._log.dated).rpartition(" ")
        if self._log.dated and self._width >= DAY // 4:
            return day, ""
        return hour[:-3] if in_minutes and self._log.dated else hour, day


def _growing(widths: Sequence[int]) -> Iterator[int]:
    yield from widths
    yield from (widths[-1] << power for power in count(1))
