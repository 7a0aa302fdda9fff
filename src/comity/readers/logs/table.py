"""Chat in a plain table: a text column, and whichever others have a usual name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.exports import text_at
from comity.readers.logs.reader import Event, Reader, channel_name, listed_roles, without_action
from comity.readers.logs.table_times import BLANKS, OFFSETS, Spelling, cell_text, find_spelling, with_date
from comity.readers.names import name_key, text_keys
from comity.readers.rows import Row

# The earlier of two names wins.
_NAMES = {
    "text": "text message message_text msg chat_message chat_text",
    "author": "author login user_login author_login username user author_name name nick nickname sender "
    "chatter commenter speaker from display_name author_display_name",
    "author_id": "author_id user_id author_channel_id commenter_id sender_id",
    "time": f"time timestamp {OFFSETS} datetime date_time ts time_utc timestamp_utc timestamp_ms time_ms "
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
# Most tables have none of these.
_DETAILS = _NAMES.keys() - {"text", "author", "time", "date", "channel"}
# A larger number may have lost digits, which its spelling shows.
_UNROUNDED = 1e16
TEXT_KEYS = text_keys() | set(map(name_key, _NAMES["text"].split()))
_YES = ("yes", "y", "true", "t", "1", "1.0", "x", "delete", "deleted", "removed", "timeout", "ban", "banned")
_NO = ("no", "n", "false", "f", "0", "0.0", *BLANKS)


@dataclass(frozen=True)
class Columns:
    """A table's column names by what they hold, and how its times are written."""

    names: dict[str, str]
    times: Spelling


def find_columns(columns: list[str], sample: list[Row]) -> Columns | None:
    by_key = {name_key(column): column for column in reversed(columns)}
    names = {}
    for part, usual in _NAMES.items():
        others = [key for key in map(name_key, columns) if key in TEXT_KEYS] if part == "text" else []
        if key := next((key for key in [*map(name_key, usual.split()), *others] if key in by_key), None):
            names[part] = by_key[key]
    if "text" not in names:
        return None
    if names.get("date") == names.get("time"):
        names.pop("date", None)
    time = names.get("time")
    return Columns(names, find_spelling(time or "", [row.values.get(time) for row in sample] if time else []))


class TableReader(Reader):
    format = "table"

    def __init__(self, columns: Columns, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._names, self._times = columns.names, columns.times
        self._has_details = not _DETAILS.isdisjoint(columns.names)

    def read(self, record: Row) -> Sequence[Event]:
        if record.error:
            raise InputError(record.error.partition(": ")[0].rstrip("."))
        values: dict[Any, Any] = record.values
        column = self._names.get
        text, author = values.get(column("text")), values.get(column("author"))
        if not (cell_text(text) or (author and column("text") in values)):
            raise InputError("no text")
        details, moderated = self._details(record) if self._has_details else ({}, False)
        message = Message(
            # Rows with no author must not pass for one person's flood.
            _name(author) or details.get("author_id") or f"row {record.number}",
            without_action("" if text is None else str(text)),
            self.clock.said(self._time(record)),
            **details,
        )
        self.channel = channel_name(cell_text(values.get(column("channel")))) or self.channel
        if moderated:
            removal = Removal("delete", message.author, author_id=message.author_id, message_id=message.id)
            return message, removal
        return (message,)

    def stamp(self, record: Row) -> str:
        names = self._names
        time = cell_text(record.values.get(names["time"])) if "time" in names else ""
        return with_date(time, cell_text(record.values.get(names["date"]))) if "date" in names else time

    def _time(self, record: Row) -> float | None:
        cell: Any = record.values.get(self._names["time"]) if "time" in self._names else None
        if type(cell) in (float, int) and abs(cell) < _UNROUNDED:
            return self._times.of_number(float(cell), self.clock)
        return self._times.time(self.stamp(record), self.clock)

    def _details(self, record: Row) -> tuple[dict[str, Any], bool]:
        """A message's further fields, and whether it was removed."""
        cell = {part: record.values.get(name) for part, name in self._names.items()}.get
        moderated = _flag(cell("moderated"))
        if moderated is None and cell_text(cell("moderated")).lower() not in _NO:
            raise InputError(f"moderated is {cell_text(cell('moderated'))[:40]!r}, not yes or no")
        return {
            "id": cell_text(cell("id")) or (f"row {record.number}" if moderated else None),
            "author_id": cell_text(cell("author_id")) or None,
            "roles": listed_roles(cell_text(cell("roles"))[:500]),
            "reply_to": cell_text(cell("reply_to")) or None,
            "first": _flag(cell("first")),
            "emotes": _words(cell("emotes")),
        }, bool(moderated)


def _name(cell: Any) -> str:
    return cell_text(text_at(cell, "name") or text_at(cell, "username") if isinstance(cell, dict) else cell)


def _flag(cell: Any) -> bool | None:
    written = cell_text(cell).lower()
    return True if written in _YES else False if written and written in _NO else None


def _words(cell: Any) -> tuple[str, ...]:
    return (
        tuple(map(str, cell)) if isinstance(cell, list) else tuple(cell_text(cell).replace(",", " ").split())
    )
