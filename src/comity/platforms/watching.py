"""Judging live chat as it comes, on any platform, with no database and no actions."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, Generic, Never, TypeVar

from comity.chat.batch import judge_chat
from comity.chat.channel import Channel
from comity.message import Message, Removal
from comity.moderator import Moderator
from comity.platforms.connector import Connector, PlatformError
from comity.platforms.recording import Heard, Notice, Stream, record
from comity.replaying.playback import Row

_MOST_WAITING, _BATCH = 100_000, 1000

Batch = list[tuple[str, Heard]]
#: What else the owner of an inbox puts in it.
Extra = TypeVar("Extra")
#: What was heard, in order, with a `Row` in place of each message.
Shown = list[tuple[str, Row | Removal | Stream | Notice]]


class Inbox(Generic[Extra]):
    """What the channels have reported. Whatever comes while one batch is worked on forms the next."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[str, Heard | Extra]] = deque()
        self._skipped: Counter[str] = Counter()
        self._stirred, self._closed = asyncio.Event(), False

    def sink(self, channel: str) -> "_Sink":
        return _Sink(self, channel)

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


class _Sink:
    def __init__(self, inbox: Inbox[Any], channel: str) -> None:
        self._inbox, self._channel = inbox, channel

    def chat(self, event: Message | Removal, history: bool = False) -> None:
        self._inbox.put(self._channel, event)

    def stream(self, category: str | None, live: bool) -> None:
        self._inbox.put(self._channel, Stream(category, live))

    def notice(self, kind: str, text: str) -> None:
        self._inbox.put(self._channel, Notice(kind, text))


class Watch:
    """
    :param show: is given each batch, on a thread.
    :param file: takes a recording.
    """

    def __init__(
        self, moderator: Moderator, show: Callable[[Shown], None], explain: bool, file: BinaryIO | None = None
    ) -> None:
        self._moderator, self._show, self._explain, self._file = moderator, show, explain, file

    async def run(self, connector: Connector, targets: Sequence[str]) -> None:
        """Follow chats until all have ended, or until cancelled, and close the connector.

        Whatever has come by then is still judged. Raises `PlatformError` if the last chat ends with one.
        """
        inbox, left = Inbox[Never](), set(targets)

        async def follow(target: str) -> None:
            try:
                await connector.follow(target, inbox.sink(target))
            except PlatformError as error:
                if left == {target}:
                    raise
                inbox.put(target, Notice("problem", str(error)))
            left.remove(target)

        following = asyncio.gather(*map(follow, dict.fromkeys(targets)))
        working = asyncio.create_task(self._work(inbox))
        try:
            await asyncio.wait((following, working), return_when=asyncio.FIRST_COMPLETED)
        finally:
            following.cancel()
            try:
                with suppress(asyncio.CancelledError):
                    await following
            finally:
                await connector.aclose()
                inbox.close()
                await working

    async def _work(self, inbox: Inbox[Never]) -> None:
        while batch := await inbox.take():
            await asyncio.to_thread(self._judge, batch)

    def _judge(self, batch: Batch) -> None:
        if self._file:
            record(self._file, batch)
        events: list[tuple[Channel, Message | Removal]] = []
        for name, heard in batch:
            channel = self._moderator.channel(name)
            if isinstance(heard, Stream):
                channel.category, channel.live = heard
            elif not isinstance(heard, Notice):
                events.append((channel, heard))
        judged = iter(judge_chat(events, self._explain))
        self._show(
            [(name, Row(name, *next(judged)) if isinstance(one, Message) else one) for name, one in batch]
        )
