"""A channel's last two minutes."""

from collections import deque
from dataclasses import dataclass
from itertools import count, islice, takewhile
from math import inf

from comity.chat.bots import HouseBots
from comity.chat.copies import Copies, CopyIndex
from comity.chat.regulars import Regulars
from comity.chat.shape import Shape
from comity.chat.tallies import count_down
from comity.message import Message, Removal

WINDOW_SECONDS = 120
# In a chat so busy that it reaches one of these, the window is shorter.
MOST_MESSAGES, MOST_CHARACTERS = 5000, 1_000_000
_OWN_MESSAGES = 16
# After this many messages in the channel, an author is a regular.
_REGULAR = 5


@dataclass(slots=True, eq=False)
class Line:
    """A message in the window.

    :param author: its author's account.
    :param name: its author's name in lower case.
    :param number: its place in the order of arrival.
    :param met: how many messages the author had sent before.
    :param roles: the platform's roles, and those that the channel has seen for itself.
    :param flagged: whether its text alone breaks a rule.
    :param aim: whom it attacks, if it seems to attack anyone.
    :param removal: what the channel's moderators did about it. `reversed` says if they took that back.
    """

    message: Message
    author: str
    name: str
    time: float
    number: int
    shape: Shape
    copies: Copies
    met: int
    roles: tuple[str, ...]
    stranger: bool
    flagged: bool
    aim: str | None = None
    removal: Removal | None = None
    reversed: bool = False


class Window:
    def __init__(self) -> None:
        self.lines: deque[Line] = deque()
        #: The last messages of each author in the window, by account.
        self.by_author: dict[str, list[Line]] = {}
        #: All of its messages by their author's lower-case name, and by their own and their author's id.
        self.by_name: dict[str, list[Line]] = {}
        self._by_id: dict[str, list[Line]] = {}
        #: For each person under attack, how many such messages each attacker sent.
        self._attackers: dict[str, dict[str, int]] = {}
        self._copies, self._regulars, self._bots = CopyIndex(), Regulars(), HouseBots()
        self._now, self._characters, self._numbers = -inf, 0, count()

    def add(self, message: Message, time: float, shape: Shape, flagged: bool) -> Line:
        now, author, name = self._advance(time), message.account, message.author.lower()
        copies, met, roles = (
            self._copies.add(shape.skeleton, author),
            self._regulars.meet(author),
            message.roles,
        )
        stranger = not roles and (not met if message.first is None else message.first)
        if met >= _REGULAR:
            roles = (*roles, "regular")
        if self._bots.is_bot(message, author, now):
            roles = (*roles, "bot")
        line = Line(
            message, author, name, now, next(self._numbers), shape, copies, met, roles, stranger, flagged
        )
        copies.flagged += flagged
        copies.strangers += stranger
        self._characters += shape.length
        self.lines.append(line)
        self.by_name.setdefault(name, []).append(line)
        for key in (message.author_id, message.id):
            if key is not None:
                self._by_id.setdefault(key, []).append(line)
        own = self.by_author.setdefault(author, [])
        own.append(line)
        if len(own) > _OWN_MESSAGES:
            del own[0]
        return line

    def aim(self, line: Line, victim: str) -> int:
        """Note an attack, and return how many others have attacked the same person."""
        line.aim = victim
        attackers = self._attackers.setdefault(victim, {})
        attackers[line.author] = attackers.get(line.author, 0) + 1
        return len(attackers) - 1

    def find(self, removal: Removal) -> Line | None:
        """The message that a removal is about: the one it names, or else its author's last."""
        earliest = -inf if removal.time is None else removal.time - WINDOW_SECONDS
        candidates = [
            self._by_id.get(key) for key in (removal.author_id, removal.message_id) if key is not None
        ]
        if removal.author is not None:
            candidates.append(self.by_name.get(removal.author.lower()))
        found: list[Line] = []
        for lines in filter(None, candidates):
            recent = takewhile(lambda line: line.time >= earliest, reversed(lines))
            found += islice((line for line in recent if removal.is_about(line.message)), 1)
        return max(found, key=lambda line: line.number, default=None)

    def _advance(self, time: float) -> float:
        """Messages arrive slightly out of order, but a clock that goes far back belongs to another stream."""
        if time < self._now - WINDOW_SECONDS:
            self._now, earliest = time, inf
        else:
            self._now = time if time > self._now else self._now
            earliest = self._now - WINDOW_SECONDS
        lines = self.lines
        while lines and (
            lines[0].time < earliest or len(lines) >= MOST_MESSAGES or self._characters > MOST_CHARACTERS
        ):
            self._drop(lines.popleft())
        return self._now

    def _drop(self, line: Line) -> None:
        copies, message = line.copies, line.message
        self._characters -= line.shape.length
        copies.strangers -= line.stranger
        copies.flagged -= line.flagged
        copies.removed -= line.removal is not None
        self._copies.drop(copies, line.author)
        _drop_first(self.by_name, line.name)
        for key in (message.author_id, message.id):
            if key is not None:
                _drop_first(self._by_id, key)
        if self.by_author[line.author][0] is line:
            _drop_first(self.by_author, line.author)
        if line.aim is not None:
            count_down(self._attackers[line.aim], line.author)
            if not self._attackers[line.aim]:
                del self._attackers[line.aim]


def _drop_first(index: dict[str, list[Line]], key: str) -> None:
    lines = index[key]
    del lines[0]
    if not lines:
        del index[key]
