"""YouTube's live chat, as yt-dlp saves it in `.live_chat.json`."""

from collections.abc import Iterator, Sequence
from typing import Any

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.exports import ExportReader, Fields, list_at, number_at, text_at, texts_in, value_at
from comity.readers.logs.reader import Event, roles

_REPLAY = "replayChatItemAction"
_ITEM_KEYS = {"addChatItemAction": "item", "replaceChatItemAction": "replacementItem"}
_SAID = ("liveChatTextMessageRenderer", "liveChatPaidMessageRenderer", "liveChatMembershipItemRenderer")
_DELETIONS = ("removeChatItemAction", "markChatItemAsDeletedAction")
_BANS = ("removeChatItemByAuthorAction", "markChatItemsByAuthorAsDeletedAction")
#: What YouTube shows for a message that its own author took back.
RETRACTED = "[message retracted]"


class YouTube(ExportReader):
    format = "yt-dlp live chat"

    @staticmethod
    def recognises(record: Fields, about: Fields) -> bool:
        return _REPLAY in record

    def read_fields(self, record: Fields) -> Sequence[Event]:
        if not isinstance(actions := value_at(record, _REPLAY, "actions"), list):
            raise InputError(f"no {_REPLAY} with actions")
        # A live capture has the offset outside.
        offset = number_at(
            record if "videoOffsetTimeMsec" in record else record[_REPLAY], "videoOffsetTimeMsec"
        )
        return [
            event
            for action in actions
            if isinstance(action, dict)
            for name, details in action.items()
            for event in self._events(name, details, offset and offset / 1000)
        ]

    def _events(self, name: str, details: Any, offset: float | None) -> Iterator[Event]:
        if name in _ITEM_KEYS:
            items = (value_at(details, _ITEM_KEYS[name], renderer) for renderer in _SAID)
            yield from (self._message(item, offset) for item in items if value_at(item, "message"))
        elif name in _DELETIONS + _BANS and _text(value_at(details, "deletedStateMessage")) != RETRACTED:
            target, author = text_at(details, "targetItemId"), text_at(details, "externalChannelId")
            if not (target or author):
                raise InputError(f"the {name} names no message or author")
            self.clock.either(None, offset)
            yield Removal("ban" if name in _BANS else "delete", None, self.clock.now, author, target)

    def _message(self, item: Fields, offset: float | None) -> Message:
        author_id = text_at(item, "authorExternalChannelId")
        if not (author := text_at(item, "authorName", "simpleText") or author_id):
            raise InputError("the message has no author")
        badges = [value_at(badge, "liveChatAuthorBadgeRenderer") for badge in list_at(item, "authorBadges")]
        members = ["member" for badge in badges if value_at(badge, "customThumbnail")]
        custom = [run for run in list_at(item, "message", "runs") if value_at(run, "emoji", "isCustomEmoji")]
        return Message(
            author,
            _text(item["message"]),
            self.clock.said(self.clock.either(number_at(item, "timestampUsec"), offset)),
            id=text_at(item, "id"),
            author_id=author_id,
            roles=roles([*texts_in(badges, "icon", "iconType"), *members]),
            emotes=tuple(dict.fromkeys(filter(None, map(_run_text, custom)))),
        )


def _text(message: Any) -> str:
    return text_at(message, "simpleText") or "".join(map(_run_text, list_at(message, "runs")))


def _run_text(run: Any) -> str:
    """Text, an emoji as itself, or a channel's own emoji as its shortcut."""
    shortcuts = (
        texts_in(list_at(run, "emoji", "shortcuts")) if value_at(run, "emoji", "isCustomEmoji") else ()
    )
    return shortcuts[0] if shortcuts else text_at(run, "text") or text_at(run, "emoji", "emojiId") or ""
