"""A log's messages, judged as they would have been live, each with what really happened to it."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import astuple, replace
from itertools import islice
from typing import NamedTuple

from comity.chat.batch import Batch
from comity.chat.bots import Decider, decider
from comity.chat.channel import Channel
from comity.chat.verdict import ChatVerdict
from comity.chat.window import MOST_MESSAGES, WINDOW_SECONDS, Line
from comity.errors import TextTooLong
from comity.message import Message, Removal
from comity.moderator import Moderator
from comity.readers.logs import Log
from comity.replaying.order import in_order
from comity.replaying.removals import Removals, WatchedChannel
from comity.text.limits import MAX_TEXT_BYTES, check_size

EXCERPT_CHARACTERS = 1000
_BATCH_EVENTS, _BATCH_CHARACTERS = 4000, 200_000
# How many rows may wait behind one whose channel has fallen silent, and how much may wait at all.
_PATIENCE, _MOST_WAITING, _MOST_WAITING_CHARACTERS = 5000, 100_000, 20_000_000
# A channel that is silent for this many batches is let go, if its window holds more than a few messages.
_SILENT_BATCHES, _FEW_MESSAGES = 25, 50

_Events = list[tuple[Channel, Message | Removal]]


class Row(NamedTuple):
    """`line.removal` is final once the row is given out. An unban can set `line.reversed` at any time."""

    channel: str
    verdict: ChatVerdict
    line: Line
    features: list[float]
    category: str | None = None


class Excerpt(Message):
    """Stands in for a message that is too long to judge. Its row has an empty verdict."""


def decided_by(line: Line, tick: float | None) -> Decider | None:
    return decider(line.removal, line.time, tick) if line.removal else None


def play(log: Log, moderator: Moderator, explain: bool = False) -> Iterator[Row]:
    """Rows in the log's order, without the messages that are too long to judge."""
    for rows in Playback(log, moderator, explain):
        yield from (row for row in rows if not isinstance(row.line.message, Excerpt))


class Playback:
    """Batches of rows in the log's order. A row waits for two minutes of its chat, in case it is removed.

    :param category: the broadcast's category, in place of any that the log names.
    """

    def __init__(self, log: Log, moderator: Moderator, explain: bool, category: str | None = None) -> None:
        self.log, self.moderator, self.explain, self._category = log, moderator, explain, category
        self.removals = Removals()
        self._channels: dict[str, Channel] = {}

    @property
    def category(self) -> str | None:
        return self._category or self.log.category

    def __iter__(self) -> Iterator[list[Row]]:
        waiting = _Waiting()
        heard: dict[str, int] = {}
        for number, (batch, category) in enumerate(self._scored()):
            names = [channel.name for channel, event in batch.events if isinstance(event, Message)]
            for name, judged in zip(names, batch.judge(), strict=True):
                row = Row(name, *judged, category)
                if isinstance(row.line.message, Excerpt):
                    row = row._replace(verdict=ChatVerdict([], {}, None, [], "en"))
                waiting.add(row)
            yield from _in_batches(waiting.final())
            heard.update(dict.fromkeys(names, number))
            for name in [name for name, last in heard.items() if number - last == _SILENT_BATCHES]:
                if name in self._channels and len(self._channels[name].recent()) > _FEW_MESSAGES:
                    del self._channels[name]
        yield from _in_batches(iter(waiting.rows))

    def _scored(self) -> Iterator[tuple[Batch, str | None]]:
        """The encoder, which needs little of Python, works on the next batch while this one is judged."""
        thread = ThreadPoolExecutor(1)
        try:
            ahead: deque[tuple[Batch, str | None, list[Future[None]]]] = deque()
            for events, category in self._batches():
                batch = Batch(events)
                ahead.append((batch, category, [thread.submit(step) for step in batch.scoring(self.explain)]))
                if len(ahead) > 1:
                    yield _awaited(*ahead.popleft())
            yield _awaited(*ahead.popleft())
        finally:  # Ctrl-C must not wait for steps that nobody will read.
            thread.shutdown(wait=False, cancel_futures=True)

    def _batches(self) -> Iterator[tuple[_Events, str | None]]:
        batch: _Events = []
        characters, category = 0, self.category
        for name, event in in_order(self.log):
            # A whole batch is judged in one category.
            if len(batch) >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS or self.category != category:
                yield batch, category
                batch, characters, category = [], 0, self.category
            if not (channel := self._channels.get(name)):
                channel = self._channels[name] = WatchedChannel(name, self.moderator, self.removals)
            if channel.category != category:
                channel.category = category
            length = len(event.text or "")
            characters += length
            batch.append((channel, _within_limit(event) if length > MAX_TEXT_BYTES // 4 else event))
        yield batch, category


class _Waiting:
    """The rows that a removal could still be about."""

    def __init__(self) -> None:
        self.rows: deque[Row] = deque()
        self._clocks: dict[str, float] = {}
        self._held: Counter[str] = Counter()
        self._characters = 0

    def add(self, row: Row) -> None:
        self.rows.append(row)
        self._clocks[row.channel] = row.line.time
        self._held[row.channel] += 1
        self._characters += len(row.line.message.text)

    def final(self) -> Iterator[Row]:
        while self.rows and self._is_final(row := self.rows[0]):
            self._held[row.channel] -= 1
            self._characters -= len(row.line.message.text)
            yield self.rows.popleft()

    def _is_final(self, first: Row) -> bool:
        time, rows = first.line.time, self.rows
        return (
            abs(self._clocks[first.channel] - time) > WINDOW_SECONDS
            or self._held[first.channel] > MOST_MESSAGES
            or (len(rows) > _PATIENCE and abs(rows[-1].line.time - time) > WINDOW_SECONDS)
            or len(rows) > _MOST_WAITING
            or self._characters > _MOST_WAITING_CHARACTERS
        )


def _awaited(batch: Batch, category: str | None, steps: list[Future[None]]) -> tuple[Batch, str | None]:
    for step in steps:
        step.result()
    return batch, category


def _in_batches(rows: Iterator[Row]) -> Iterator[list[Row]]:
    while batch := list(islice(rows, _BATCH_EVENTS)):
        yield batch


def _within_limit(event: Message | Removal) -> Message | Removal:
    try:
        check_size(event.text or "")
    except TextTooLong:
        cut = replace(event, text=str(event.text)[:EXCERPT_CHARACTERS])
        return Excerpt(*astuple(cut)) if isinstance(cut, Message) else cut
    return event
