"""chat-downloader's `.json` and `.jsonl`, from Twitch or YouTube."""

from collections.abc import Sequence

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.exports import ExportReader, Fields, list_at, number_at, text_at, texts_in, value_at
from comity.readers.logs.reader import Event, channel_name, listed_roles, without_action
from comity.readers.logs.youtube import RETRACTED

_OWN_KEYS = frozenset(("message_type", "action_type", "time_in_seconds", "message_id", "timestamp"))
_REMOVALS = ("ban_user", "delete_message", "deleted_message")


class ChatDownloader(ExportReader):
    format = "chat-downloader"

    @staticmethod
    def recognises(record: Fields, about: Fields) -> bool:
        if isinstance(record.get("author"), dict) and "message" in record:
            return not _OWN_KEYS.isdisjoint(record)
        return "author" not in record and {"message_type", "action_type"} <= record.keys()

    def read_fields(self, record: Fields) -> Sequence[Event]:
        kind, text = text_at(record, "message_type") or "text_message", text_at(record, "message")
        time = self.clock.either(number_at(record, "timestamp"), number_at(record, "time_in_seconds"))
        self.channel = channel_name(text_at(record, "channel") or self.channel)
        if kind in _REMOVALS:
            return () if text == RETRACTED and kind != "delete_message" else (self._removal(record, kind),)
        author = record.get("author")
        name = text_at(author, "name") or text_at(author, "display_name") or text_at(author, "id")
        if kind == "text_message" and not (name and text):
            raise InputError("the message has no author or no text")
        # Tickers and banners show a message for a second time.
        if not (name and text) or kind.startswith(("ticker", "banner")):
            return ()
        badges = list_at(author, "badges")
        flags = [role for role in ("moderator", "subscriber") if value_at(author, f"is_{role}")]
        first = record.get("is_first_message")
        message = Message(
            name,
            without_action(text),
            self.clock.said(time),
            id=text_at(record, "message_id"),
            author_id=text_at(author, "id"),
            roles=listed_roles(" ".join([*flags, *(_badge_name(badge) for badge in badges)])),
            reply_to=text_at(record, "in_reply_to", "author", "name"),
            first=first if isinstance(first, bool) else None,
            emotes=texts_in(list_at(record, "emotes"), "name"),
        )
        return (message,)

    def _removal(self, record: Fields, kind: str) -> Removal:
        author = text_at(record, "banned_user") or text_at(record, "author", "name")
        author_id = text_at(record, "author", "target_id") or text_at(record, "author", "id")
        target = text_at(record, "target_message_id")
        if not (author or author_id or target):
            raise InputError(f"the {kind} names no message or author")
        # YouTube's removal of one message can be labelled ban_user.
        if target or kind != "ban_user":
            text = text_at(record, "message") if kind == "delete_message" else None
            return Removal("delete", author, self.clock.now, author_id, target, text and without_action(text))
        seconds = number_at(record, "ban_duration")
        timed = seconds or record.get("ban_type") == "timeout"
        return Removal(
            "timeout" if timed else "ban", author, self.clock.now, author_id, seconds=seconds or None
        )


def _badge_name(badge: Fields) -> str:
    """Twitch's badges have names. YouTube's have titles, such as "Member (2 months)"."""
    return text_at(badge, "name") or text_at(badge, "icon_name") or text_at(badge, "title") or ""
