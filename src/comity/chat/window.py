"""A channel's last two minutes."""

from collections import deque
from itertools import count, islice, takewhile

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


class Line:
    """A message in the window.

    :param met: how many messages the author had sent before.
    """

    __slots__ = (
        "aim",
        "author",
        "copies",
        "flagged",
        "message",
        "met",
        "number",
        "removal",
        "reversed",
        "roles",
        "shape",
        "stranger",
        "time",
    )

    def __init__(
        self, message: Message, author: str, time: float, shape: Shape, copies: Copies, met: int
    ) -> None:
        self.message, self.author, self.time = message, author, time
        self.shape, self.copies, self.met = shape, copies, met
        #: The platform's roles, and those that the channel has seen for itself.
        self.roles = (*message.roles, "regular") if met >= _REGULAR else message.roles
        self.stranger = not message.roles and (not met if message.first is None else message.first)
        #: Whom the message attacks, if it seems to attack anyone.
        self.aim: str | None = None
        #: What the channel's moderators did about it, and whether they took that back.
        self.removal: Removal | None = None
        self.reversed = False
        #: Its place in the order of arrival.
        self.number = 0
        #: Whether its text alone breaks a rule.
        self.flagged = False


class Window:
    def __init__(self) -> None:
        self.lines: deque[Line] = deque()
        #: The last messages of each author in the window, by account.
        self.by_author: dict[str, list[Line]] = {}
        #: How many messages each lower-case name has in the window.
        self.names: dict[str, int] = {}
        #: For each person under attack, how many such messages each attacker sent.
        self.attackers: dict[str, dict[str, int]] = {}
        self.now, self._bots = float("-inf"), HouseBots()
        self._copies, self._regulars, self._characters = CopyIndex(), Regulars(), 0
        # The lines under each name or id by which a removal can point at them.
        self._known_as: dict[str, list[Line]] = {}
        self._numbers = count()

    def add(self, message: Message, time: float, shape: Shape, flagged: bool) -> Line:
        self._advance(time)
        author, name = message.account, message.author.lower()
        self.names[name] = self.names.get(name, 0) + 1
        copies = self._copies.add(shape.skeleton, author)
        line = Line(message, author, self.now, shape, copies, self._regulars.meet(author))
        if self._bots.is_bot(message, self.now):
            line.roles = (*line.roles, "bot")
        line.flagged = flagged
        copies.flagged += flagged
        copies.strangers += line.stranger
        line.number = next(self._numbers)
        self.lines.append(line)
        for key in _keys(message.author, message.author_id, message.id):
            self._known_as.setdefault(key, []).append(line)
        self._characters += shape.length
        own = self.by_author.setdefault(author, [])
        own.append(line)
        if len(own) > _OWN_MESSAGES:
            del own[0]
        return line

    def aim(self, line: Line, victim: str) -> int:
        """Note an attack, and return how many others have attacked the same person."""
        line.aim = victim
        attackers = self.attackers.setdefault(victim, {})
        attackers[line.author] = attackers.get(line.author, 0) + 1
        return len(attackers) - 1

    def find(self, removal: Removal) -> Line | None:
        """The message that a removal is about: the one it names, or else its author's last."""
        earliest = float("-inf") if removal.time is None else removal.time - WINDOW_SECONDS
        found: list[Line] = []
        for key in _keys(removal.author, removal.author_id, removal.message_id):
            recent = takewhile(lambda line: line.time >= earliest, reversed(self._known_as.get(key, ())))
            found += islice((line for line in recent if removal.is_about(line.message)), 1)
        return max(found, key=lambda line: line.number, default=None)

    def _advance(self, time: float) -> None:
        """Messages arrive slightly out of order, but a clock that goes far back belongs to another stream."""
        restarted = time < self.now - WINDOW_SECONDS
        self.now = time if restarted else max(time, self.now)
        lines, earliest = self.lines, float("inf") if restarted else self.now - WINDOW_SECONDS
        while lines and (
            lines[0].time < earliest or len(lines) >= MOST_MESSAGES or self._characters > MOST_CHARACTERS
        ):
            self._drop(lines.popleft())

    def _drop(self, line: Line) -> None:
        self._characters -= line.shape.length
        line.copies.strangers -= line.stranger
        line.copies.flagged -= line.flagged
        line.copies.removed -= line.removal is not None
        self._copies.drop(line.copies, line.author)
        count_down(self.names, line.message.author.lower())
        for key in _keys(line.message.author, line.message.author_id, line.message.id):
            del self._known_as[key][0]
            if not self._known_as[key]:
                del self._known_as[key]
        own = self.by_author[line.author]
        if own[0] is line:
            del own[0]
            if not own:
                del self.by_author[line.author]
        if line.aim is not None:
            count_down(self.attackers[line.aim], line.author)
            if not self.attackers[line.aim]:
                del self.attackers[line.aim]


def _keys(author: str | None, author_id: str | None, message_id: str | None) -> list[str]:
    return [key for key in (author and author.lower(), author_id, message_id) if key is not None]
