"""An open log: its events, its clock and what could not be read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from comity.errors import InputError
from comity.readers.logs.clock import Clock
from comity.readers.logs.reader import Event, Reader
from comity.readers.logs.stamps import UnknownOrder, find_day_first

REHEARSED_RECORDS = 200
_PROBLEMS_KEPT = 5


@dataclass(frozen=True)
class Layout:
    """How to read one file.

    :param records: gives each record with its number. If it is `repeatable`, each call starts over.
    :param unit: what a record is called in a message.
    :param rehearsed: how many records may be read ahead, to learn about the clock.
    """

    reader: Callable[[Clock], Reader]
    records: Callable[[], Iterator[tuple[int, Any]]]
    unit: str
    share_read: Callable[[], float | None]
    repeatable: bool
    rehearsed: int = REHEARSED_RECORDS


class Log:
    """The channel and event of each thing that happened, in the file's order, to be iterated once.

    :ivar unreadable: how many lines could not be read so far.
    :ivar problems: the first few of them, as "line 12: cause".
    """

    def __init__(self, name: str, layout: Layout) -> None:
        self.name = name
        self.unreadable = 0
        self.problems: list[str] = []
        self.share_read = layout.share_read
        self._layout = layout
        records = layout.records()
        first = list(islice(records, layout.rehearsed))
        try:
            self._reader = self._rehearsed(first, None)
            records = chain(first, records)
        except UnknownOrder as error:
            self._reader = self._rehearsed(first, self._day_first(chain(first, records), error))
            records = layout.records()
        self.format = self._reader.format
        self._events = self._read(records)

    def __iter__(self) -> Iterator[tuple[str, Event]]:
        return self._events

    @property
    def tick(self) -> float | None:
        """The clock's resolution in seconds, or `None` if there are no timestamps."""
        return self._reader.clock.tick

    @property
    def dated(self) -> bool:
        """Whether times are Unix seconds, as opposed to seconds from a start or from midnight."""
        return self._reader.clock.dated

    @property
    def category(self) -> str | None:
        """The broadcast's category, where the file has named one."""
        return self._reader.category

    def _read(self, records: Iterator[tuple[int, Any]]) -> Iterator[tuple[str, Event]]:
        reader = self._reader
        for number, record in records:
            try:
                events = reader.read(record)
            except InputError as error:
                self.unreadable += 1
                if len(self.problems) < _PROBLEMS_KEPT:
                    self.problems.append(f"{self._layout.unit} {number}: {error}")
                continue
            for event in events:
                yield reader.channel, event

    def _rehearsed(self, first: list[tuple[int, Any]], day_first: bool | None) -> Reader:
        """A fresh reader that knows what the first records say about the file."""
        trial, reader = (self._layout.reader(Clock(day_first)) for _ in range(2))
        failures = []
        for number, record in first:
            try:
                trial.read(record)
            except UnknownOrder:
                raise
            except InputError as error:
                failures.append(f"{self._layout.unit} {number}: {error}")
        if first and len(failures) == len(first):
            raise InputError(f"{self.name} is not readable as a chat log ({trial.format}). In {failures[0]}.")
        reader.start_as(trial)
        return reader

    def _day_first(self, records: Iterator[tuple[int, Any]], doubt: UnknownOrder) -> bool:
        reader = self._layout.reader(Clock())
        stamps = (reader.stamp(record) for _, record in records)
        if not self._layout.repeatable or (found := find_day_first(stamps)) is None:
            raise InputError(f"{self.name}: {doubt}, and no other date tells. Write dates as YYYY-MM-DD.")
        return found
