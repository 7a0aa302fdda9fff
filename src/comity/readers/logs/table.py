"""Chat in a plain table: a text column, and whichever others have a usual name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.exports import text_at
from comity.readers.logs.reader import Event, Reader, channel_name, listed_roles, without_action
from comity.readers.logs.stamps import DAY, not_a_time
from comity.readers.names import name_key, text_keys
from comity.readers.rows import Row

_OFFSETS = "seconds offset offset_seconds content_offset_seconds time_in_seconds time_s elapsed video_time"
# The earlier of two names wins.
_NAMES = {
    "text": "text message message_text msg chat_message chat_text",
    "author": "author login user_login author_login username user author_name name nick nickname sender "
    "chatter commenter speaker from display_name author_display_name",
    "author_id": "author_id user_id author_channel_id commenter_id sender_id",
    "time": f"time timestamp {_OFFSETS} datetime date_time ts time_utc timestamp_utc timestamp_ms time_ms "
    "timestamp_usec unix_time epoch tmi_sent_ts sent_at sent created_at created created_utc published_at "
    "posted_at date",
    "date": "date day",
    "channel": "channel channel_name channel_login streamer room stream",
    "id": "message_id msg_id id comment_id",
    "roles": "roles role badges user_type",
    "reply_to": "reply_to",
    "first": "first first_msg first_message",
    "emotes": "emotes",
    "moderated": "moderated is_moderated deleted is_deleted removed is_removed",
}
TEXT_KEYS = text_keys() | set(map(name_key, _NAMES["text"].split()))
_YES = ("yes", "y", "true", "t", "1", "1.0", "x", "delete", "deleted", "removed", "timeout", "ban", "banned")
_NO = ("no", "n", "false", "f", "0", "0.0", "", "-", "none", "null", "nan", "na", "n/a")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)|\d\.\d{9,}[eE]\+?\d+")
_GROUPED = re.compile(r"-?\d{1,3}([,. '’\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_TWO_PARTS = re.compile(r"(-?)(\d{1,5}):(\d\d(?:\.\d+)?)")
#: A spreadsheet's day numbers for 1970, 2000 and 2100.
_EPOCH_DAY, _FIRST_DAY, _LAST_DAY = 25_569, 36_526, 73_051


@dataclass(frozen=True)
class Columns:
    """A table's columns by what they hold, and how its times are to be taken.

    :param minutes: whether "1:41" is minutes and seconds.
    :param days: whether a number is a spreadsheet's count of days.
    """

    names: dict[str, str]
    minutes: bool
    days: bool


def find_columns(columns: list[str], sample: list[Row]) -> Columns | None:
    by_key = {name_key(column): column for column in reversed(columns)}
    names = {}
    for part, usual in _NAMES.items():
        others = [key for key in map(name_key, columns) if key in TEXT_KEYS] if part == "text" else []
        if key := next((key for key in [*map(name_key, usual.split()), *others] if key in by_key), None):
            names[part] = by_key[key]
    if "text" not in names:
        return None
    time = names.get("time", "")
    is_offset = name_key(time) in map(name_key, _OFFSETS.split())
    cells = [cell for row in sample if (cell := _text(row.values.get(time)))]
    return Columns(names, is_offset or _in_minutes(cells), not is_offset and _in_days(time, cells))


def _in_minutes(cells: list[str]) -> bool:
    short = [found for cell in cells if (found := _TWO_PARTS.fullmatch(cell))]
    beside_hours = any(cell.count(":") == 2 for cell in cells)
    no_clock = any(found[1] or int(found[2]) > 23 for found in short)
    return bool(short) and (beside_hours or no_clock or short[0][2] == "0")


def _in_days(column: str, cells: list[str]) -> bool:
    numbers = [number for cell in cells if (number := _number(cell)) is not None]
    finer_than_chat = any(abs(number - round(number, 3)) > 1e-6 for number in numbers)
    in_range = all(_FIRST_DAY <= number < _LAST_DAY for number in numbers)
    return bool(numbers) and in_range and (finer_than_chat or "date" in name_key(column))


class TableReader(Reader):
    format = "table"

    def __init__(self, columns: Columns, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._columns = columns

    def read(self, record: Row) -> Sequence[Event]:
        if record.error:
            raise InputError(record.error.partition(": ")[0].rstrip("."))
        cell = {part: record.values.get(name) for part, name in self._columns.names.items()}.get
        if self._columns.names["text"] not in record.values:
            raise InputError("no text")
        moderated = _flag(cell("moderated"))
        if moderated is None and _text(cell("moderated")).lower() not in _NO:
            raise InputError(f"moderated is {_text(cell('moderated'))[:40]!r}, not yes or no")
        author_id = _text(cell("author_id")) or None
        message = Message(
            # Rows with no author must not pass for one person's flood.
            _name(cell("author")) or author_id or f"row {record.number}",
            without_action("" if cell("text") is None else str(cell("text"))),
            self.clock.said(self._time(self.stamp(record))),
            id=_text(cell("id")) or (f"row {record.number}" if moderated else None),
            author_id=author_id,
            roles=listed_roles(_text(cell("roles"))[:500]),
            reply_to=_text(cell("reply_to")) or None,
            first=_flag(cell("first")),
            emotes=_words(cell("emotes")),
        )
        self.channel = channel_name(_text(cell("channel"))) or self.channel
        if moderated:
            return message, Removal("delete", message.author, author_id=author_id, message_id=message.id)
        return (message,)

    def stamp(self, record: Row) -> str:
        names = self._columns.names
        time = _text(record.values.get(names.get("time", "\0")))
        if names.get("date") not in (None, names.get("time")) and re.match(r"\d\d?:", time):
            date = _text(record.values.get(names["date"])).removesuffix(" 00:00:00")
            return f"{date} {time}".strip() if len(date) > 5 and ":" not in date else time
        return time

    def _time(self, written: str) -> float | None:
        if (number := _number(written)) is not None:
            if self._columns.days:
                number = round((number - _EPOCH_DAY) * DAY, 0)
            return self.clock.number(number)
        if self._columns.minutes and (parts := _TWO_PARTS.fullmatch(written)):
            return self.clock.number((int(parts[2]) * 60 + float(parts[3])) * (-1 if parts[1] else 1))
        if re.fullmatch(r"[\d.,]+E\+\d+", written):
            raise InputError(f"{not_a_time(written)}: a spreadsheet has rounded it")
        return None if written.lower() in _NO else self.clock.read(written)


def _text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    return "" if cell is None else str(cell).strip()


def _name(cell: Any) -> str:
    return _text(text_at(cell, "name") or text_at(cell, "username") if isinstance(cell, dict) else cell)


def _number(written: str) -> float | None:
    """One comma or point is the decimal mark, since milliseconds have three digits too."""
    if _NUMBER.fullmatch(written):
        return float(written.replace(",", "."))
    if grouped := _GROUPED.fullmatch(written):
        return float(written.replace(grouped[1], "").replace(",", "."))
    return None


def _flag(cell: Any) -> bool | None:
    written = _text(cell).lower()
    return True if written in _YES else False if written and written in _NO else None


def _words(cell: Any) -> tuple[str, ...]:
    return tuple(map(str, cell)) if isinstance(cell, list) else tuple(_text(cell).replace(",", " ").split())
