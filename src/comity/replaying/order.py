"""A fast bot's ban can reach a log before the message that earned it, and so be laid on an innocent one."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from math import inf

from comity.chat.bots import BOT_SECONDS, is_fine
from comity.message import Message, Removal
from comity.readers.logs import Log

_Happened = tuple[str, Message | Removal]
_LOOK_AHEAD = 20


def in_order(log: Log) -> Iterator[_Happened]:
    """A log's events, each ban after any message that it overtook."""
    events, ahead = iter(log), deque[_Happened]()
    while one := ahead.popleft() if ahead else next(events, None):
        channel, event = one
        if isinstance(event, Removal) and _silences(event) and is_fine(log.tick):
            ahead.extend(islice(events, _LOOK_AHEAD - len(ahead)))
            late = [
                at for at, (name, later) in enumerate(ahead) if name == channel and _overtook(event, later)
            ]
            if late:
                ahead.insert(late[-1] + 1, one)
                continue
        yield one


def _silences(removal: Removal) -> bool:
    """Whether its subject cannot have written anything new in the next second."""
    return removal.kind in ("timeout", "ban") and (removal.seconds or inf) > 2 * BOT_SECONDS


def _overtook(ban: Removal, later: Message | Removal) -> bool:
    if isinstance(later, Removal) or ban.time is None or later.time is None:
        return False
    return abs(later.time - ban.time) <= BOT_SECONDS and ban.is_about(later)
