"""A log's messages, judged as they would have been live, each with what really happened to it."""

from collections import Counter, deque
from collections.abc import Generator, Iterator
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
NOT_JUDGED = ChatVerdict([], {}, None, [], "en")
_BATCH_EVENTS, _BATCH_CHARACTERS = 4000, 200_000
# How many rows may wait behind one whose channel has fallen silent, and how much may wait at all.
_PATIENCE, _MOST_WAITING, _MOST_WAITING_CHARACTERS = 5000, 100_000, 20_000_000
# A channel that is silent for this many events is let go, if its window holds more than a few messages.
_SILENT_EVENTS, _FEW_MESSAGES = 100_000, 50

_Events = list[tuple[Channel, Message | Removal]]
# A batch, the channel and category of each of its messages, and the work of scoring them.
_Scoring = tuple[Batch, list[tuple[str, str | None]], list[Future[None]]]


class Row(NamedTuple):
    """`line.removal` is final once the row is given out. An unban can set `line.reversed` at any time."""

    channel: str
    verdict: ChatVerdict
    line: Line
    features: list[float]
    category: str | None = None


class Excerpt(Message):
    """Stands in for a message that is too long to judge. Its verdict is `NOT_JUDGED`."""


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
        #: How many events have been read, and how many had been at each channel's last batch.
        self._read, self._heard = 0, dict[str, int]()

    @property
    def category(self) -> str | None:
        return self._category or self.log.category

    def __iter__(self) -> Generator[list[Row], None, None]:
        waiting = _Waiting()
        for batch, places, steps in self._scoring():
            for step in steps:
                step.result()
            for (name, category), (verdict, line, features) in zip(places, batch.judge(), strict=True):
                if isinstance(line.message, Excerpt):
                    verdict = NOT_JUDGED
                waiting.add(Row(name, verdict, line, features, category))
            yield from _in_batches(waiting.final())
        yield from _in_batches(iter(waiting.rows))

    def _scoring(self) -> Iterator[_Scoring]:
        """The encoder, which needs little of Python, works on the next batch while this one is judged."""
        thread, ahead = ThreadPoolExecutor(1), deque[_Scoring]()
        try:
            for events in self._batches():
                self._let_go(events)
                batch = Batch(events)
                places = [(one.name, one.category) for one, event in events if isinstance(event, Message)]
                ahead.append((batch, places, [thread.submit(step) for step in batch.scoring(self.explain)]))
                if len(ahead) > 1:
                    yield ahead.popleft()
            yield ahead.popleft()
        finally:  # Ctrl-C must not wait for steps that nobody will read.
            thread.shutdown(wait=False, cancel_futures=True)

    def _batches(self) -> Iterator[_Events]:
        batch: _Events = []
        characters = 0
        for name, event in in_order(self.log):
            channel, category = self._channels.get(name), self.category
            # A batch holds each channel in one category.
            changes = channel is not None and channel.category != category
            if changes or len(batch) >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters, channel = [], 0, self._channels.get(name)
            if channel is None:
                channel = self._channels[name] = WatchedChannel(name, self.moderator, self.removals)
            if channel.category != category:
                channel.category = category
            length = len(event.text or "")
            characters += length
            batch.append((channel, _within_limit(event) if length > MAX_TEXT_BYTES // 4 else event))
        yield batch

    def _let_go(self, events: _Events) -> None:
        self._read += len(events)
        self._heard.update(dict.fromkeys([channel.name for channel, _ in events], self._read))
        for name in [name for name, last in self._heard.items() if self._read - last >= _SILENT_EVENTS]:
            del self._heard[name]
            if len(self._channels[name].recent()) > _FEW_MESSAGES:
                del self._channels[name]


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
