"""Turning a chat's items into messages and removals."""

import re
from datetime import datetime
from typing import Any

from comity.message import Message, Removal
from comity.readers.logs.exports import text_at, value_at

_TEXTS = {
    "textMessageEvent": ("textMessageDetails", "messageText"),
    "superChatEvent": ("superChatDetails", "userComment"),
    "memberMilestoneChatEvent": ("memberMilestoneChatDetails", "userComment"),
}
_ROLES = {"isChatOwner": "broadcaster", "isChatModerator": "moderator", "isChatSponsor": "subscriber"}
_SECONDS = re.compile(r"[0-9]{1,9}")


def time_at(value: Any, *keys: str) -> float | None:
    try:
        return datetime.fromisoformat(text_at(value, *keys) or "").timestamp()
    except ValueError:
        return None


def author_id(item: Any) -> str | None:
    return text_at(item, "snippet", "authorChannelId") or text_at(item, "authorDetails", "channelId")


def event_of(item: Any, now: float) -> Message | Removal | None:
    """Nothing for an item without words, such as a gift. A deletion has the time of its message."""
    snippet, account = value_at(item, "snippet"), author_id(item)
    kind, time = text_at(snippet, "type") or "", time_at(snippet, "publishedAt") or now
    name = _name(value_at(item, "authorDetails"))
    if kind in _TEXTS and account and (text := text_at(snippet, *_TEXTS[kind])):
        roles = tuple(role for key, role in _ROLES.items() if value_at(item, "authorDetails", key))
        return Message(name or account, text, time, text_at(item, "id"), account, roles)
    if kind == "tombstone":
        return Removal("delete", None, time, account, text_at(item, "id"))
    details = value_at(snippet, "userBannedDetails")
    if kind == "userBannedEvent" and (banned := text_at(details, "bannedUserDetails", "channelId")):
        # The item's author is the moderator.
        permanent = text_at(details, "banType") == "permanent"
        seconds = None if permanent else _SECONDS.fullmatch(text_at(details, "banDurationSeconds") or "")
        return Removal(
            "ban" if permanent else "timeout",
            _name(value_at(details, "bannedUserDetails")),
            time,
            banned,
            seconds=int(seconds[0]) if seconds else None,
            moderator=name or account,
        )
    return None


def _name(person: Any) -> str | None:
    """Without a handle's @, as a mention names it."""
    return (text_at(person, "displayName") or "").removeprefix("@") or None
