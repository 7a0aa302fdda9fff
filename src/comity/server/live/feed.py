"""From the connectors to the store, in order and in batches."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from prometheus_client import Counter

from comity.chat.batch import Batch
from comity.message import Message, Removal
from comity.platforms.inbox import Inbox, InboxSink, Notice, Stream
from comity.review.intake import Post
from comity.review.live import explaining, notices
from comity.server.live.patience import patiently, stored
from comity.server.service import Service, log

# A transaction costs as much as dozens of messages, so under load they are this far apart at least.
_GATHERING_SECONDS = 0.02
_SCORED_AHEAD = 3

_Scored = tuple[Sequence[tuple[str, Any]], Batch | None]


class Start(NamedTuple):
    platform: str
    target: str


class _History(NamedTuple):
    event: Message | Removal


class _Sink(InboxSink):
    def __init__(self, inbox: Inbox[Start | _History], channel: str, again: bool) -> None:
        super().__init__(inbox, channel)
        self._again = again

    def chat(self, event: Message | Removal, history: bool = False) -> None:
        # A ban that was stored before a restart would now be laid on its subject's later messages.
        repeated = self._again and isinstance(event, Removal) and not event.message_id
        if not (history and repeated):
            self._inbox.put(self._channel, _History(event) if history else event)


class Feed:
    """Nothing is dropped while the store refuses, until the inbox is full. That is reported as a gap."""

    def __init__(self, service: Service) -> None:
        self._service, self._inbox = service, Inbox[Start | _History]()
        self._started: dict[str, Start] = {}
        self._explaining = explaining.Explaining(service.desk)
        service.every(explaining.EVERY_SECONDS, self._explaining.work)
        self._gaps = Counter("comity_gaps", "Gaps in live chat", registry=service.metrics.registry)

    def start(self, channel: str, platform: str, target: str, again: bool) -> _Sink:
        """:param again: whether this chat has been followed before."""
        self._inbox.put(channel, Start(platform, target))
        return _Sink(self._inbox, channel, again)

    def close(self) -> None:
        self._inbox.close()

    async def run(self) -> None:
        """Store all that comes, until the feed is closed and empty."""
        ready = asyncio.Queue[_Scored](_SCORED_AHEAD)
        async with asyncio.TaskGroup() as group:
            storing = group.create_task(self._store_all(ready))
            while batch := await self._inbox.take():
                began = time.monotonic()
                # The encoder needs no lock and no context, so it works on while earlier batches are stored.
                await ready.put((batch, await asyncio.to_thread(self._score, batch)))
                await asyncio.sleep(began + _GATHERING_SECONDS - time.monotonic())
            await ready.join()
            storing.cancel()

    async def _store_all(self, ready: asyncio.Queue[_Scored]) -> None:
        """All that has been scored meanwhile shares the next transaction."""
        while True:
            parts = [await ready.get(), *(ready.get_nowait() for _ in range(ready.qsize()))]
            together = Batch([])
            for _, scored in parts:
                together.score(False, scored)
            await self._store([pair for batch, _ in parts for pair in batch], together)
            for _ in parts:
                ready.task_done()

    def _score(self, batch: Sequence[tuple[str, Any]]) -> Batch | None:
        channel = self._service.desk.communities.channel
        try:
            return Batch([(channel(name), one) for name, one in batch if isinstance(one, Message)]).score(
                False
            )
        except Exception:  # storing meets the same error, and deals with it
            return None

    async def _store(self, batch: Sequence[tuple[str, Any]], scored: Batch) -> None:
        for chatting, alike in groupby(batch, lambda pair: isinstance(pair[1], Message | Removal | _History)):
            run = list(alike)
            try:
                await (self._chat(run, scored) if chatting else self._news(run))
            except Exception:
                log.exception("The state of a live channel could not be stored.")

    async def _chat(self, run: Sequence[tuple[str, Any]], scored: Batch | None = None) -> None:
        posts = [
            Post(channel, heard.event, self._started[channel].platform, True, scored)
            if isinstance(heard, _History)
            else Post(channel, heard, self._started[channel].platform, False, scored)
            for channel, heard in run
        ]
        try:
            receipts = await patiently(partial(self._service.take, posts))
        except Exception as error:
            if len(run) > 1:  # one bad message must not take the others with it
                await self._chat(run[: len(run) // 2])
                await self._chat(run[len(run) // 2 :])
            else:
                log.error("A message in %s could not be judged (%s).", run[0][0], type(error).__name__)
                await self._news([(run[0][0], Notice("gap", "One message could not be judged."))])
        else:
            for post, receipt in zip(posts, receipts, strict=True):
                self._explaining.note(post.channel, receipt)

    async def _news(self, run: Sequence[tuple[str, Any]]) -> None:
        told: list[tuple[str, str, Start | Notice]] = []
        for channel, heard in run:
            if isinstance(heard, Start):
                self._started[channel] = heard
            if not isinstance(heard, Stream):
                told.append((channel, self._started[channel].target, heard))
        self._gaps.inc(await stored(partial(self._store_notices, told, time.time())))
        if streams := {channel: heard for channel, heard in run if isinstance(heard, Stream)}:
            await stored(partial(notices.set_streams, self._service.desk, streams))

    def _store_notices(self, told: Sequence[tuple[str, str, Start | Notice]], now: float) -> int:
        gaps = 0
        with self._service.desk.store.write() as connection:
            for channel, target, heard in told:
                if isinstance(heard, Start):
                    notices.begin(connection, channel, target)
                else:
                    gaps += notices.note(connection, channel, target, *heard, now)
        return gaps
