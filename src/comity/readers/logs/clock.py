"""A log's timestamps, in order, as seconds on one clock."""

from comity.readers.logs.stamps import DAY, Stamp, midnight, not_a_time, split_stamp, year_at

_HOUR = 3600
#: A step back of up to this much is jitter or the end of summer time. A longer one is a new day.
_SLACK = _HOUR + 300
#: For Unix times in seconds, milliseconds, microseconds and nanoseconds: the least, and how many a second.
_UNITS = ((1e17, 1e9), (1e14, 1e6), (1e11, 1e3), (1e8, 1.0))


class Clock:
    """Turns the stamps of one log into times, and supplies those that are missing.

    :ivar tick: the finest step that a stamp has shown, or `None` before any.
    :ivar dated: whether times are Unix seconds.
    :ivar first: the first stamp's time.
    """

    def __init__(self, day_first: bool | None = None) -> None:
        self.tick: float | None = None
        self.dated = False
        self.first: float | None = None
        self._day_first = day_first
        self._now = -1.0
        self._written = ""
        self._zone = 0
        self._year = 2000
        self._start: float | None = None
        self._anchor: float | None = None
        self._period: int | None = None

    def start_as(self, rehearsed: "Clock") -> None:
        """Know from the start what a clock that has read the first records knows."""
        if rehearsed.first is not None:
            self.tick, self.dated, self._now = rehearsed.tick, rehearsed.dated, rehearsed.first

    def said(self, time: float | None = None) -> float:
        """A message's time: its own, or the last stamp's, or one a second if the log has no stamps."""
        if time is not None:
            return time
        if self.tick is None:
            self._now += 1
        return self._now

    @property
    def now(self) -> float:
        """The time of the last stamp or message."""
        return self._now if self.tick else max(self._now, 0.0)

    def at(self, time: float, tick: float, dated: bool) -> float:
        if not abs(time) < 1e11:
            raise not_a_time(time)
        if self.first is None:
            self.first = time
        if self.tick is None or tick < self.tick:
            self.tick = tick
        self.dated = self.dated or dated
        self._now = self._anchor = time
        self._written = ""
        return time

    def number(self, value: float) -> float:
        """Seconds from a start, or a Unix time in any unit."""
        step = 1.0 if value.is_integer() else 0.001
        for least, per_second in _UNITS:
            if value >= least:
                return self.at(value / per_second, max(min(step, 1 / per_second), 1e-6), True)
        return self.at(value, step, False)

    def either(self, moment: float | None, offset: float | None) -> float | None:
        """For exports whose records have a Unix time, seconds into the video, both or neither."""
        if moment is not None:
            time = self.number(moment)
            self._start = self._start if offset is None else time - offset
            return time
        if offset is None or (self.dated and self._start is None):
            return None
        return self.number(offset) if self._start is None else self.at(self._start + offset, 0.001, True)

    def restart(self, written: str) -> None:
        """Take the date and zone from a header."""
        stamp = split_stamp(written)
        day = midnight(stamp.date, self._day_first)
        self._zone, self._year = stamp.zone or 0, year_at(day)
        self._anchor = day + stamp.seconds - self._zone
        self._written = ""

    def read(self, written: str) -> float:
        """A date and time, or a time of day, which follows the last stamp or header."""
        if written != self._written:
            stamp = split_stamp(written)
            time = self._with_date(stamp) if stamp.date else self._time_of_day(stamp)
            self.at(time, stamp.tick, bool(stamp.date) or time >= _UNITS[-1][0])
            self._written = written
        return self._now

    def _with_date(self, stamp: Stamp) -> float:
        zone = self._zone if stamp.zone is None else stamp.zone
        return midnight(stamp.date, self._day_first, self._year) + stamp.seconds - zone

    def _time_of_day(self, stamp: Stamp) -> float:
        if stamp.has_half or not _HOUR <= stamp.seconds < 13 * _HOUR:
            self._period = DAY
        if self._anchor is None or not 0 <= stamp.seconds < DAY:
            return stamp.seconds
        time = self._next(stamp.seconds, self._anchor, self._period or DAY)
        if self._period is None:
            # 12:59 and then 1:00 show a 12-hour clock with no AM or PM.
            sooner = self._next(stamp.seconds, self._anchor, DAY // 2)
            if sooner != time and sooner - self._anchor < _SLACK:
                self._period, time = DAY // 2, sooner
        return time

    def _next(self, seconds: float, after: float, period: int) -> float:
        time = seconds - self._zone
        return time - (time - after + _SLACK) // period * period
