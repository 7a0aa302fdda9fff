"""Chat in order of time, with what became of each message. Texts and features wait in temporary files."""

import json
import mmap
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any, Literal, NamedTuple

import numpy as np

from comity.chat.window import MOST_MESSAGES, WINDOW_SECONDS
from comity.errors import InputError
from comity.message import Message
from comity.model.arrays import Floats, Indices
from comity.model.inputs import Scene

_COLUMNS = {"stream": "i", "time": "d", "author": "q", "category": "i", "risk": "f", "start": "q", "end": "q"}


class Decision(NamedTuple):
    """A removal. One that is `unknown` shows only in the chat around another's event.

    :param delay: the seconds from the message to the action.
    :param norms: the norms that it broke, if someone has labelled it.
    """

    by: Literal["person", "bot", "reversed", "unknown"]
    kind: str = "delete"
    delay: float = 0.0
    norms: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class History:
    """A row is a message. Rows go by channel, then by stream, which is one log's unbroken part of it.

    :param edges: the first row of each stream, and the number of rows.
    :param channels: the channel of each stream.
    :param columns: numbers for each row. `risk` is the base model's.
    """

    edges: Indices
    channels: list[str]
    columns: dict[str, np.ndarray]
    decisions: dict[int, Decision]
    _categories: list[str | None]
    _texts: mmap.mmap
    _features: Floats

    def __len__(self) -> int:
        return int(self.edges[-1])

    def removed_by(self, *whom: str) -> Indices:
        return np.array(sorted(row for row, one in self.decisions.items() if one.by in whom), np.intp)

    def stream_of(self, rows: Any) -> Any:
        return self.edges.searchsorted(rows, "right") - 1

    def features(self, rows: Indices) -> Floats:
        return np.asarray(self._features[self.columns["arrival"][rows]])

    def said(self, row: int) -> tuple[str, str, list[str]]:
        """The author, the text and the author's roles."""
        return json.loads(self._texts[self.columns["start"][row] : self.columns["end"][row]].decode())

    def between(self, row: int, earliest: float, latest: float) -> range:
        """The rows of one row's stream in a span of seconds from it."""
        stream, now = self.stream_of(row), self.columns["time"][row]
        first, end = self.edges[stream : stream + 2].tolist()
        times = self.columns["time"][first:end]
        start, stop = times.searchsorted(now + earliest), times.searchsorted(now + latest, "right")
        return range(first + int(start), first + int(stop))

    def scene(self, row: int, delay: float | None = None) -> Scene:
        """The two minutes up to an action after `delay` seconds or, with none, what a live channel has."""
        found = self.between(row, min((delay or 0) - WINDOW_SECONDS, 0), delay or 0)
        places = range(max(found.start, row + 1 - MOST_MESSAGES), row + 1 if delay is None else found.stop)
        authors = self.columns["author"]
        own = places.start + np.flatnonzero(authors[places.start : row] == authors[row])
        category = self._categories[self.columns["category"][row]]
        return Scene(lambda place: self.said(place)[1], places, row, own.tolist(), category)


class Recorder:
    """Collects a history. `decisions` go by the numbers that `add` returns."""

    def __init__(self, texts: IO[bytes], features: IO[bytes]) -> None:
        self.decisions: dict[int, Decision] = {}
        self._texts, self._features, self._written = texts, features, 0
        self._columns: dict[str, array[Any]] = {name: array(code) for name, code in _COLUMNS.items()}
        self._categories: dict[str | None, int] = {}
        self._streams: list[tuple[str, float]] = []
        self._open: dict[str, tuple[int, float]] = {}
        self._dated = False

    def begin(self, dated: bool) -> None:
        """Start another log. A channel's logs go by date if they have one, and else in the order given."""
        self._open, self._dated = {}, dated

    def add(
        self,
        channel: str,
        message: Message,
        time: float,
        category: str | None,
        risk: float = 0,
        features: Sequence[float] = (0,),
    ) -> int:
        stream, latest = self._open.get(channel, (0, np.inf))
        if time < latest:
            stream = len(self._streams)
            self._streams.append((channel, time * self._dated))
        self._open[channel] = stream, time
        start = self._written
        self._written += self._texts.write(json.dumps((message.author, message.text, message.roles)).encode())
        self._features.write(array("f", features))
        kind = self._categories.setdefault(category, len(self._categories))
        values = stream, time, hash((channel, message.account)), kind, risk, start, self._written
        for column, value in zip(self._columns.values(), values, strict=True):
            column.append(value)
        return len(self._columns["time"]) - 1

    def finish(self) -> History:
        if not self._written:
            raise InputError("There is no chat message to learn from.")
        order = sorted(range(len(self._streams)), key=self._streams.__getitem__)
        streams = np.argsort(order)[np.asarray(self._columns.pop("stream"))]
        arrival = np.argsort(streams, kind="stable")
        rows = np.argsort(arrival)
        self._texts.flush()
        self._features.flush()
        return History(
            np.append(0, np.bincount(streams).cumsum()),
            [self._streams[stream][0] for stream in order],
            {name: np.asarray(self._columns.pop(name))[arrival] for name in list(self._columns)}
            | {"arrival": arrival},
            {int(rows[number]): decision for number, decision in self.decisions.items()},
            list(self._categories),
            mmap.mmap(self._texts.fileno(), 0, access=mmap.ACCESS_READ),
            np.memmap(self._features, np.float32, "r").reshape(len(rows), -1),
        )


@contextmanager
def recording() -> Iterator[Recorder]:
    """The history that it finishes outlives the block."""
    with TemporaryFile() as texts, TemporaryFile() as features:
        yield Recorder(texts, features)
