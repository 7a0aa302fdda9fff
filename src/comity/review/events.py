"""Telling whoever listens in this process what has just been stored."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

Event = dict[str, Any]
Listener = Callable[[Event], None]


@dataclass
class Changes:
    """The items that one transaction changed, and the channel and the heir of each that it merged away."""

    items: set[int] = field(default_factory=set)
    merged: dict[int, tuple[str, int]] = field(default_factory=dict)


class Events:
    """A listener runs on the publisher's thread, so it must only hand the event on."""

    def __init__(self) -> None:
        self._listeners: tuple[Listener, ...] = ()
        self._changing = Lock()

    @property
    def listeners(self) -> int:
        return len(self._listeners)

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        with self._changing:
            self._listeners += (listener,)
        try:
            yield
        finally:
            with self._changing:
                self._listeners = tuple(other for other in self._listeners if other is not listener)

    def publish(self, kind: str, channel: str, /, **details: Any) -> None:
        for listener in self._listeners:
            listener({"type": kind, "channel": channel, **details})
