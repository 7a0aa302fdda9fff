"""Keeping this server's live channels followed, as the stored connections and their leases say."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from itertools import count
from typing import Any
from uuid import uuid4

from prometheus_client import Gauge
from sqlalchemy import Row

from comity.errors import ComityError
from comity.platforms.connector import Connector
from comity.review.live import leases, sending
from comity.server.live.feed import Feed
from comity.server.live.platforms import PLATFORMS
from comity.server.live.sender import Sender
from comity.server.service import Service, complain, log

TICK_SECONDS, OUTBOX_SECONDS = 1.0, 0.1
# After a refusal that only a person can mend, such as a wrong name or a missing key.
_FIRST_RETRY, _LONGEST_RETRY = 60, 900
# How long a shutdown waits for the actions in flight, and for received chat to be stored.
_SENDING_SECONDS, _DRAINING_SECONDS = 5, 30

Task = asyncio.Task[None]


class Supervisor:
    def __init__(self, service: Service) -> None:
        self._service, self._id = service, uuid4().hex
        self._feed, self._sender = Feed(service), Sender(service, self._id, self.connector)
        self._connectors: dict[str, Connector] = {}
        #: By channel, platform, target and the time of the last order to connect.
        self._following: dict[tuple[str, str, str, float], Task] = {}
        self._sending: dict[str, Task] = {}
        self._owned: set[str] = set()
        self._alarms: dict[str, float | None] = {}
        self._lapse: asyncio.TimerHandle | None = None
        registry = service.metrics.registry
        Gauge("comity_live_channels", "Live channels that this server owns", registry=registry).set_function(
            lambda: len(self._owned)
        )
        Gauge(
            "comity_alarms", "Channels whose automatic actions a spike has stopped", registry=registry
        ).set_function(lambda: sum(map(bool, self._alarms.values())))

    def connector(self, platform: str) -> Connector:
        if platform not in self._connectors:
            self._connectors[platform] = PLATFORMS[platform].connector()
        return self._connectors[platform]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        feeding = asyncio.create_task(self._feed.run())
        chores = [self._repeat(TICK_SECONDS, self._tick), self._repeat(OUTBOX_SECONDS, self._dispatch)]
        repeating = asyncio.gather(*chores)
        try:
            yield
        finally:
            self._service.stopping.set()
            await repeating
            await _end(self._sending.values(), _SENDING_SECONDS)
            await _end(self._following.values())
            for connector in self._connectors.values():
                await connector.aclose()
            self._feed.close()
            await _end([feeding], _DRAINING_SECONDS)
            if feeding.cancelled():
                log.error("Some live chat could not be stored. The next server will report the gap.")
            if self._lapse:
                self._lapse.cancel()
            if self._owned:
                await _attempt(lambda: asyncio.to_thread(leases.release, self._service.desk.store, self._id))

    async def _repeat(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        stopped = asyncio.create_task(self._service.stopping.wait())
        while not stopped.done():
            await _attempt(chore)
            await asyncio.wait([stopped], timeout=seconds)

    async def _tick(self) -> None:
        asked = time.monotonic()
        links = await asyncio.to_thread(leases.renew, self._service.desk.store, self._id)
        if self._lapse:
            self._lapse.cancel()
        left = asked + leases.LEASE_SECONDS - time.monotonic()
        self._lapse = asyncio.get_running_loop().call_later(left, self._own, set())
        self._own({link.channel for link in links if link.owner == self._id})
        self._sound(links)
        mine = {
            (one.channel, one.platform, one.target, one.started): one
            for one in links
            if one.owner == self._id
        }
        await _end([self._following.pop(key) for key in self._following.keys() - mine.keys()])
        for key, link in mine.items():
            if key not in self._following and link.state != "ended":
                self._following[key] = asyncio.create_task(self._follow(link))

    def _own(self, channels: set[str]) -> None:
        """A server that cannot renew its leases sends nothing more. Reading on does no harm."""
        self._owned = channels
        for channel, task in self._sending.items():
            if channel not in channels:
                task.cancel()

    def _sound(self, links: Sequence[Row[Any]]) -> None:
        for link in links:
            if link.alarm != self._alarms.get(link.channel):
                self._service.desk.events.publish("alarm", link.channel, since=link.alarm)
                if link.alarm:
                    log.warning("Automatic actions in %s are stopped after a spike.", link.channel)
        self._alarms = {link.channel: link.alarm for link in links}

    async def _dispatch(self) -> None:
        """The outbox is polled, since any server may write to it."""
        self._sending = {channel: task for channel, task in self._sending.items() if not task.done()}
        if self._owned:
            busy = await asyncio.to_thread(sending.channels_with_work, self._service.desk, self._id)
            for channel in self._owned.intersection(busy) - self._sending.keys():
                self._sending[channel] = asyncio.create_task(self._sender.send_all(channel))

    async def _follow(self, link: Row[Any]) -> None:
        for failures in count():
            sink = self._feed.start(link.channel, link.platform, link.target, bool(link.heard or failures))
            try:
                await self.connector(link.platform).follow(link.target, sink)
            except ComityError as error:
                sink.notice("failed", str(error))
            except Exception:
                log.exception("Following %s failed in an unforeseen way.", link.channel)
                sink.notice("failed", "Comity met an error, which is in its log. It will try again.")
            else:
                return
            await asyncio.sleep(min(_FIRST_RETRY * 2 ** min(failures, 10), _LONGEST_RETRY))


async def _attempt(chore: Callable[[], Awaitable[None]]) -> None:
    try:
        await chore()
    except ComityError as error:
        complain(error)
    except Exception:
        log.exception("Looking after the live channels failed.")


async def _end(tasks: Collection[Task], patience: float = 0) -> None:
    """Give some tasks time to finish, and cancel the rest."""
    if tasks:
        await asyncio.wait(tasks, timeout=patience)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
