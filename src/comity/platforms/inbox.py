"""Where the connectors' reports wait to be worked on."""

import asyncio
from collections import Counter, deque
from typing import Any, Generic, NamedTuple, TypeVar

from comity.message import Message, Removal

_MOST_WAITING, _BATCH = 100_000, 1000


class Stream(NamedTuple):
    category: str | None
    live: bool


class Notice(NamedTuple):
    kind: str
    text: str


#: All that a sink is told.
Heard = Message | Removal | Stream | Notice
#: What else the owner of an inbox puts in it.
Extra = TypeVar("Extra")


class Inbox(Generic[Extra]):
    """What the channels have reported. Whatever comes while one batch is worked on forms the next."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, Heard | Extra]] = deque()
        self._skipped: Counter[str] = Counter()
        self._stirred, self._closed = asyncio.Event(), False

    def put(self, channel: str, heard: Heard | Extra) -> None:
        if len(self._waiting) >= _MOST_WAITING and isinstance(heard, Message):
            self._skipped[channel] += 1
        else:
            self._waiting.append((channel, heard))
        self._stirred.set()

    def close(self) -> None:
        self._closed = True
        self._stirred.set()

    async def take(self) -> list[tuple[str, Heard | Extra]]:
        """The next batch. It is empty once the inbox is closed and all has been taken."""
        while not (self._waiting or self._closed):
            self._stirred.clear()
            await self._stirred.wait()
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _BATCH))]
        while self._skipped:
            channel, count = self._skipped.popitem()
            batch.append((channel, Notice("gap", f"Comity fell behind and skipped {count:,} messages.")))
        return batch


class InboxSink:
    """Puts all that one channel reports in an inbox."""

    def __init__(self, inbox: Inbox[Any], channel: str) -> None:
        self._inbox, self._channel = inbox, channel

    def chat(self, event: Message | Removal, history: bool = False) -> None:
        self._inbox.put(self._channel, event)

    def stream(self, category: str | None, live: bool) -> None:
        self._inbox.put(self._channel, Stream(category, live))

    def notice(self, kind: str, text: str) -> None:
        self._inbox.put(self._channel, Notice(kind, text))
