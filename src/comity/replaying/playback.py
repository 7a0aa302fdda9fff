"""A log's messages, judged as they would have been live, each with what really happened to it."""

from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from comity.chat.channel import Channel, judge_chat
from comity.chat.verdict import ChatVerdict
from comity.chat.window import WINDOW_SECONDS, Line
from comity.message import Message, Removal
from comity.moderator import Moderator
from comity.readers.logs import Log

_BATCH_EVENTS, _BATCH_CHARACTERS = 4000, 1_000_000
# How many rows may wait behind one whose channel has fallen silent, and how many may wait at all.
_PATIENCE, _MOST_WAITING = 5000, 100_000
_BOTS = frozenset(
    ("automod", "fossabot", "moobot", "nightbot", "ohbot", "sery_bot", "streamelements", "streamlabs")
)
# Moon et al. take an action within this many seconds for a bot's.
_BOT_SECONDS = 1


class Row(NamedTuple):
    """`line.removal` is final once the row is given out. An unban can set `line.reversed` at any time."""

    channel: str
    verdict: ChatVerdict
    line: Line
    features: list[float]


def decided_by(line: Line, tick: float | None) -> Literal["bot", "person"] | None:
    """Who removed a message. A clock in whole seconds can show under a second as one."""
    if (removal := line.removal) is None:
        return None
    if (removal.moderator or "").lower() in _BOTS:
        return "bot"
    if removal.time is None or tick is None or tick > _BOT_SECONDS:
        return "person"
    return "bot" if removal.time - line.time < _BOT_SECONDS + tick else "person"


def play(log: Log, moderator: Moderator, explain: bool = False) -> Iterator[Row]:
    """Rows in the log's order. Each is held back for two minutes of its chat, in case it is removed."""
    waiting: deque[Row] = deque()
    clocks: dict[str, float] = {}
    for events in _batches(log, moderator):
        names = [channel.name for channel, event in events if isinstance(event, Message)]
        for name, judged in zip(names, judge_chat(events, explain), strict=True):
            waiting.append(Row(name, *judged))
            clocks[name] = judged.line.time
        while waiting and _is_final(waiting, clocks):
            yield waiting.popleft()
    yield from waiting


def _is_final(waiting: deque[Row], clocks: dict[str, float]) -> bool:
    time = waiting[0].line.time
    return (
        abs(clocks[waiting[0].channel] - time) > WINDOW_SECONDS
        or (len(waiting) > _PATIENCE and abs(waiting[-1].line.time - time) > WINDOW_SECONDS)
        or len(waiting) > _MOST_WAITING
    )


def _batches(log: Log, moderator: Moderator) -> Iterator[list[tuple[Channel, Message | Removal]]]:
    channels: dict[str, Channel] = {}
    batch, characters = list[tuple[Channel, Message | Removal]](), 0
    for name, event in log:
        channel = channels.get(name) or channels.setdefault(name, Channel(name, moderator))
        if channel.category != log.category:
            channel.category = log.category
        batch.append((channel, event))
        characters += len(event.text or "")
        if len(batch) >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    yield batch
