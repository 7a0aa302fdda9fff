"""Telling a channel's own bots, in a chat that reports no roles. They post links and repeat themselves."""

from comity.chat.tallies import refreshed
from comity.message import Message

KNOWN_BOTS = frozenset((
    "automod", "fossabot", "moobot", "nightbot", "ohbot", "sery_bot", "streamelements", "streamlabs",
    "wizebot",
))  # fmt: skip
_ANSWER_SECONDS, _ANSWER_CHARACTERS = 3, 25
_FEWEST_ANSWERS, _CANDIDATES = 2, 200


class HouseBots:
    """A bot has a bot's login, or answers other people's `!commands` with a good part of its messages."""

    def __init__(self) -> None:
        self._roles_reported = False
        self._command: tuple[str, float] | None = None
        self._tallies: dict[str, list[int]] = {}

    def is_bot(self, message: Message, time: float) -> bool:
        # Where there are ids, names can be chosen freely.
        self._roles_reported |= bool(message.roles) or message.author_id is not None
        if self._roles_reported:
            return False
        account = message.account
        if message.text.startswith("!"):
            self._command = account, time
        elif self._answers(message, time):
            self._command = None
            refreshed(self._tallies, account, [0, 0], _CANDIDATES)[0] += 1
        if tally := self._tallies.get(account):
            tally[1] += 1
            if tally[0] >= _FEWEST_ANSWERS and 5 * tally[0] >= tally[1]:
                return True
        return account in KNOWN_BOTS

    def _answers(self, message: Message, time: float) -> bool:
        if not self._command or len(message.text) < _ANSWER_CHARACTERS:
            return False
        asker, asked = self._command
        return asker != message.account and time - asked <= _ANSWER_SECONDS
