"""Telling a channel's own bots from people, by what they remove and by what they post."""

from typing import Literal, TypeGuard

from comity.chat.tallies import refreshed
from comity.message import Message, Removal

KNOWN_BOTS = frozenset((
    "automod", "fossabot", "moobot", "nightbot", "ohbot", "sery_bot", "streamelements", "streamlabs",
    "wizebot",
))  # fmt: skip
_ANSWER_SECONDS, _ANSWER_CHARACTERS = 3, 25
_FEWEST_ANSWERS, _CANDIDATES = 2, 200
# Moon et al. take an action within this many seconds for a bot's.
BOT_SECONDS = 1

Decider = Literal["bot", "person"]


def decider(removal: Removal, sent: float, tick: float | None) -> Decider:
    """Who removed a message. A clock in whole seconds can show under a second as one.

    :param tick: the clock's resolution, if there is a clock.
    """
    if (removal.moderator or "").lower() in KNOWN_BOTS:
        return "bot"
    if removal.time is None or not is_fine(tick):
        return "person"
    return "bot" if removal.time - sent < BOT_SECONDS + tick else "person"


def is_fine(tick: float | None) -> TypeGuard[float]:
    """Whether a clock of this resolution can tell a bot's speed from a person's."""
    return tick is not None and tick <= BOT_SECONDS


class HouseBots:
    """For a chat that reports no roles. A bot has a bot's login, or often answers others' `!commands`."""

    def __init__(self) -> None:
        self._roles_reported = False
        self._command: tuple[str, float] | None = None
        self._tallies: dict[str, list[int]] = {}

    def is_bot(self, message: Message, account: str, time: float) -> bool:
        # Where there are ids, names can be chosen freely.
        if self._roles_reported or message.roles or message.author_id is not None:
            self._roles_reported = True
            return False
        if message.text.startswith("!"):
            self._command = account, time
        elif self._command and self._command[0] != account and _answers(message, time - self._command[1]):
            self._command = None
            refreshed(self._tallies, account, [0, 0], _CANDIDATES)[0] += 1
        if tally := self._tallies.get(account):
            tally[1] += 1
            if tally[0] >= _FEWEST_ANSWERS and 5 * tally[0] >= tally[1]:
                return True
        return account in KNOWN_BOTS


def _answers(message: Message, delay: float) -> bool:
    return delay <= _ANSWER_SECONDS and len(message.text) >= _ANSWER_CHARACTERS
