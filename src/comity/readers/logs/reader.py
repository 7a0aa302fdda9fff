"""What the readers of all formats share."""

import re
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self

from comity.message import ROLES, Message, Removal
from comity.readers.logs.clock import Clock

Event = Message | Removal

REMEMBERED = 10_000

_ROLE_NAMES = {
    "broadcaster": "owner streamer",
    "moderator": "mod mods moderators lead_moderator",
    "staff": "admin global_mod",
    "bot": "bot-badge",
    "subscriber": "sub founder member sponsor",
}
_ROLE_OF = {name: role for role in ROLES for name in (role, *_ROLE_NAMES.get(role, "").split())}
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LENGTH_PART = re.compile(r"(\d+) ?([smhdw]?)")


class Reader:
    """Turns one format's records, in order, into events.

    :ivar channel: the channel of the record that was read last.
    """

    format: ClassVar[str]

    def __init__(self, channel: str, clock: Clock) -> None:
        self.channel = channel
        self.clock = clock
        self.category: str | None = None

    def start_as(self, rehearsed: Self) -> None:
        """Know from the start what a reader of the first records has found out about the file."""
        self.clock.start_as(rehearsed.clock)

    def read(self, record: Any) -> Sequence[Event]:
        """A record's events: none for a notice. Raises `InputError` with the cause if it is unreadable."""
        raise NotImplementedError

    def stamp(self, record: Any) -> Any:
        """A record's time as it is written, in formats that leave the spelling of dates to the user."""
        return None


def channel_name(written: str) -> str:
    return written.strip().removeprefix("#").lower()


def roles(badges: Iterable[str]) -> tuple[str, ...]:
    """The roles among a platform's badges."""
    found = {_ROLE_OF.get(badge.lower()) for badge in badges}
    return tuple(role for role in ROLES if role in found)


@lru_cache(maxsize=4096)
def listed_roles(written: str) -> tuple[str, ...]:
    """The roles in a text such as "moderator/1,subscriber/12" or "VIP; Mod"."""
    return roles(re.findall(r"[\w-]+", written))


def without_action(text: str) -> str:
    """The text of a `/me` message."""
    if text.startswith("\x01ACTION "):
        return text[8:].removesuffix("\x01")
    return text.removeprefix("/me ")


def length_seconds(written: str) -> float:
    """Of a timeout's length such as "600", "1h 30m" or "10 minutes"."""
    return sum(
        float(count[:12]) * _UNIT_SECONDS[unit or "s"] for count, unit in _LENGTH_PART.findall(written)
    )


def remember(recent: OrderedDict[str, Any], key: str, value: Any) -> None:
    """Add an entry, and forget the oldest if there are many."""
    recent[key] = value
    if len(recent) > REMEMBERED:
        recent.popitem(last=False)
