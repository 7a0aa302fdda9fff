"""Comity's own recording of live chat: JSON Lines, each with the format's version under `comity`."""

from collections.abc import Sequence

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.exports import ExportReader, Fields, list_at, number_at, text_at, texts_in
from comity.readers.logs.reader import Event, roles

VERSION = 1


class Recorded(ExportReader):
    format = "Comity recording"

    def __init__(self, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._categories: dict[str, str | None] = {}

    @staticmethod
    def recognises(record: Fields, about: Fields) -> bool:
        return type(record.get("comity")) is int and "kind" in record

    def read_fields(self, record: Fields) -> Sequence[Event]:
        if (number_at(record, "comity") or VERSION) > VERSION:
            raise InputError("a later Comity recorded this. Upgrade Comity")
        self.channel, kind = text_at(record, "channel") or self.channel, record.get("kind")
        if kind == "stream":
            self._categories[self.channel] = text_at(record, "category")
        self.category = self._categories.get(self.channel)
        written = number_at(record, "time")
        time = self.clock.now if written is None else self.clock.at(written, 0.001, True)
        if kind == "message":
            return (_message(record, time),)
        if kind in ("delete", "timeout", "ban", "unban"):
            keys = ("author", "author_id", "message_id", "text", "moderator", "reason")
            texts = {key: text_at(record, key) for key in keys}
            return (Removal(kind, time=time, seconds=number_at(record, "seconds"), **texts),)
        if kind not in ("stream", "gap"):
            raise InputError("the line is of no known kind")
        return ()


def _message(record: Fields, time: float) -> Message:
    first = record.get("first")
    return Message(
        record.get("author"),  # type: ignore[arg-type]
        record.get("text"),  # type: ignore[arg-type]
        time,
        text_at(record, "id"),
        text_at(record, "author_id"),
        roles(texts_in(list_at(record, "roles"))),
        text_at(record, "reply_to"),
        first if isinstance(first, bool) else None,
        tuple(emote for emote in list_at(record, "emotes") if isinstance(emote, str)),
    )
