"""What logs of one event a line share: a stamp in front, headers, and Twitch's notices."""

import re
from collections.abc import Sequence
from typing import ClassVar

from comity.errors import InputError
from comity.readers.logs.reader import Event, Reader

LONGEST_LINE = 100_000
_STAMP = re.compile(
    r"\[([^\]:]{0,30}\d:\d[^\]]{0,30})\] ?"
    r"|((?:\d[\d./-]{5,9}[ T_])?-?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M|Z|[+-]\d\d:?\d\d)?) (?:[—|-] )?"
)
_NOTICE = re.compile(
    r"\b(?:subscribed|gift(?:ed|ing)?|raid(?:ers?|ing)?|host(?:ing|ed)?|redeemed|cheered|announcement|streak"
    r"|(?:dis|re)?connect(?:ed|ing)?|join(?:ed|ing)|parted|is live|offline|emotes?|mode|this (?:room|channel)"
    r"|cleared|whispers?|moderators?|(?:un)?modded|vips?|warned|automod|unrecognized)\b"
    r"|^(?:You(?:r| are| have| don't| can)|Logged in) "
    r"|^(?:\d{4}\D{1,3}\d\d?\D{1,3}\d\d?\D{0,12}|.{5,30}[ ./-]20\d\d)$",  # The day's date.
    re.IGNORECASE,
)


class LineReader(Reader):
    """
    :cvar sign: matches the start of this format's usual lines, after the stamp.
    :cvar header: finds the line that opens a log. Its groups are the date and time, and the zone.
    """

    sign: ClassVar[re.Pattern[str]]
    header: ClassVar[re.Pattern[str] | None] = None

    def read(self, record: str) -> Sequence[Event]:
        if len(record) > LONGEST_LINE:
            raise InputError(f"over {LONGEST_LINE:,} characters")
        if found := _STAMP.match(record):
            return self.read_body(record[found.end() :], self.clock.read(found[1] or found[2]))
        if record.startswith("\ufeff"):  # Where files were joined.
            return self.read(record.lstrip("\ufeff"))
        if record.startswith("# ") and self.header:
            if found := self.header.search(record):
                self.clock.restart(found[1] + (found[2] or ""))
            return ()
        return self.read_body(record, None)

    def read_body(self, body: str, time: float | None) -> Sequence[Event]:
        """The events of a line without its stamp."""
        raise NotImplementedError

    def stamp(self, record: str) -> str | None:
        opening = self.header.search(record) if self.header and record.lstrip("\ufeff")[:2] == "# " else None
        return opening[1] if opening else split_line(record)[0]

    def notice(self, body: str, time: float | None) -> Sequence[Event]:
        """Pass over a line that is neither chat nor moderation, if it is a known notice."""
        lost_its_stamp = time is None and self.clock.tick is not None
        if lost_its_stamp or (body.strip() and not _NOTICE.search(body.strip())):
            raise InputError("not a message, a moderator's action or a known notice")
        return ()


def split_line(line: str) -> tuple[str | None, str]:
    """A line's stamp, if it has one, and the rest."""
    found = _STAMP.match(line)
    return (found[1] or found[2], line[found.end() :]) if found else (None, line)
