"""DiscordChatExporter's JSON."""

from collections import OrderedDict
from collections.abc import Sequence

from comity.errors import InputError
from comity.message import Message
from comity.readers.logs.clock import Clock
from comity.readers.logs.exports import ExportReader, Fields, list_at, text_at, texts_in, value_at
from comity.readers.logs.reader import Event, channel_name, remember, roles

# The numbers are bots' answers to commands. Other types are notices.
_SAID = ("Default", "Reply", "20", "23")


class Discord(ExportReader):
    format = "DiscordChatExporter"

    def __init__(self, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._authors: OrderedDict[str, str] = OrderedDict()

    @staticmethod
    def recognises(record: Fields, about: Fields) -> bool:
        return isinstance(about.get("guild"), dict) and "channel" in about

    def describe(self, about: Fields) -> None:
        self.channel = channel_name(text_at(about, "channel", "name") or self.channel)

    def read_fields(self, record: Fields) -> Sequence[Event]:
        if not (author := text_at(record, "author", "name")):
            raise InputError("the message has no author")
        if identifier := text_at(record, "id"):
            remember(self._authors, identifier, author)
        kind, written = text_at(record, "type") or "Default", text_at(record, "timestamp")
        text = text_at(record, "content") or text_at(record, "forwardedMessage", "content")
        if kind not in _SAID or not text:
            return ()
        bot = ["bot"] if value_at(record, "author", "isBot") else []
        answered = text_at(record, "reference", "messageId") if kind == "Reply" else None
        custom = [emoji for emoji in list_at(record, "inlineEmojis") if text_at(emoji, "id")]
        message = Message(
            author,
            text,
            self.clock.said(self.clock.read(written) if written else None),
            id=identifier,
            author_id=text_at(record, "author", "id"),
            roles=roles([*bot, *_role_names(record)]),
            reply_to=self._authors.get(answered or ""),
            emotes=tuple(f":{name}:" for name in texts_in(custom, "name")),
        )
        return (message,)


def _role_names(record: Fields) -> list[str]:
    # Many servers call everyone "Member", which on YouTube means a paying subscriber.
    return [name for name in texts_in(list_at(record, "author", "roles"), "name") if name.lower() != "member"]
