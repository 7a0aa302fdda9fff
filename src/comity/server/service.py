"""What a running server holds: the desk, its keys, its lanes of work and its background jobs."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import lru_cache
from threading import Lock
from typing import Annotated, Any, NamedTuple, TypeVar

from fastapi import Depends, Request
from sqlalchemy import select

from comity.chat.channel import Channel
from comity.errors import ComityError, InputError
from comity.message import Message
from comity.review import intake
from comity.review.closing import remove_unused
from comity.review.desk import Desk
from comity.review.retention import expire
from comity.server.batching import Lane
from comity.server.limits import Buckets, Limits, Refusal
from comity.server.metrics import Metrics
from comity.store.schema import keys
from comity.text.limits import checked

Result = TypeVar("Result")
log = logging.getLogger("comity")
# The most characters of a request in each lane but the last, so that short texts never wait for long ones.
_SHORT, _LONG = 1500, 40_000


class Caller(NamedTuple):
    """A key or a person who has logged in."""

    name: str
    scopes: frozenset[str]

    def may(self, scope: str) -> bool:
        return scope in self.scopes or "admin" in self.scopes


class Service:
    def __init__(self, desk: Desk, limits: Limits) -> None:
        self.desk, self.limits, self.metrics = desk, limits, Metrics()
        #: The keys in use, by digest.
        self.keys: dict[str, Caller] = {}
        #: Set when the server stops accepting, so that open streams end.
        self.stopping = asyncio.Event()
        #: Whatever else lives as long as the server, such as a connection to a platform.
        self.companions: list[Callable[[], AbstractAsyncContextManager[object]]] = []
        #: How many chat messages and removals have come.
        self.taken = 0
        self._jobs: list[tuple[float, Callable[[], object]]] = []
        self._rates = Buckets(limits.rate, 5 * limits.rate)
        self._lanes = (
            # In larger batches, all clients fall into step, and reading them never overlaps with scoring.
            Lane("short", 300_000, 700, threads=2),
            Lane("long", 1_000_000, 10_000),
            Lane("bulk", 4_000_000, 1),
        )
        self._chat = Lane("chat", 600_000, 40_000)
        self._lookups = Lane("keys", 10_000, 10_000)
        self._revision, self._reading_keys = -1, Lock()
        self._read_keys()
        self.every(1, self._read_keys)
        self.every(1, desk.communities.refresh)
        self.every(1, desk.rulings.catch_up)
        self.every(2, lambda: self.metrics.save_refusals(desk.store))
        self.every(min(limits.keep, 60), self._expire)

    def _expire(self) -> None:
        now = time.time()
        expire(self.desk.store, self.limits.keep, now, self.stopping.is_set)
        remove_unused(self.desk, now - self.limits.keep)

    async def caller(self, digest: str) -> Caller | None:
        """An unknown key may have been added a moment ago. A flood of them shares each look at the store."""
        return self.keys.get(digest) or (await self._lookups.run(self._look_up, [digest], 0))[0]

    def _look_up(self, digests: list[str]) -> list[Caller | None]:
        self._read_keys()
        return [self.keys.get(digest) for digest in digests]

    def _read_keys(self) -> None:
        with self._reading_keys:
            if (revision := self.desk.store.revision()) != self._revision:
                with self.desk.store.read() as connection:
                    rows = connection.execute(select(keys).where(keys.c.revoked.is_(None)))
                    self.keys = {row.digest: Caller(row.name, frozenset(row.scopes)) for row in rows}
                self._revision = revision

    def every(self, seconds: float, job: Callable[[], object]) -> None:
        """Run a job on a thread, again and again, while the server runs."""
        self._jobs.append((seconds, job))

    def admit(self, caller: Caller, texts: int) -> None:
        if texts > self.limits.batch:
            raise Refusal(
                413, "batch too large", f"A request may hold {self.limits.batch:,} texts. Split it."
            )
        if wait := self._rates.wait(caller.name, texts):
            raise Refusal(429, "rate", f"A key may send {self.limits.rate:,} texts a second.", retry=wait)

    async def score(
        self, caller: Caller, work: Callable[[list[str]], Sequence[Result]], texts: Sequence[str]
    ) -> Sequence[Result]:
        """`work(texts)`, within the limits, in one batch with other requests that have an equal `work`."""
        self.admit(caller, len(texts))
        size = sum(map(len, checked(texts)))
        self.metrics.texts.inc(len(texts))
        return await self._lanes[(size > _SHORT) + (size > _LONG)].run(work, texts, size)

    async def take(self, posts: Sequence[intake.Post]) -> Sequence[dict[str, Any]]:
        """Judge and store chat, in one transaction with whatever else has just come. See `intake.take`."""
        size = sum(map(len, checked(post.event.text or "" for post in posts)))
        self.taken += len(posts)
        receipts = await self._chat.run(self._take, posts, size)
        if error := next((receipt for receipt in receipts if isinstance(receipt, InputError)), None):
            raise error
        return receipts

    def _take(self, posts: list[intake.Post]) -> list[Any]:
        """A channel that is refused fails its own posts alone."""
        refused: dict[str, InputError] = {}
        for name in {post.channel for post in posts}:
            try:
                self.desk.communities.channel(name)
            except InputError as error:
                refused[name] = error
        receipts = intake.take(self.desk, [post for post in posts if post.channel not in refused])
        for receipt in receipts:
            if receipt.get("duplicate") is False:
                self.metrics.messages.labels(str(receipt["verdict"]["flagged"]).lower()).inc()
        taken = iter(receipts)
        return [refused.get(post.channel) or next(taken) for post in posts]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """The model is warm when this is entered, and accepted work is done when it is left."""
        moderator = self.desk.communities.moderator()
        Channel("warm", moderator).check(Message("warm", "you are a w4rm idiot, привет"))
        lanes = (*self._lanes, self._chat, self._lookups)
        for lane in lanes:
            self.metrics.waiting.labels(lane.name).set_function(lambda lane=lane: lane.waiting)  # type: ignore[misc]
        jobs = [asyncio.create_task(self._repeat(seconds, job)) for seconds, job in self._jobs]
        try:
            async with AsyncExitStack() as companions:
                for companion in self.companions:
                    await companions.enter_async_context(companion())
                yield
        finally:
            self.stopping.set()
            ends: list[Coroutine[Any, Any, None]] = [lane.close() for lane in lanes]
            await asyncio.gather(*jobs, *ends)
            await _attempt(lambda: self.metrics.save_refusals(self.desk.store))

    async def _repeat(self, seconds: float, job: Callable[[], object]) -> None:
        while True:
            try:
                await asyncio.wait_for(self.stopping.wait(), seconds)
                return
            except TimeoutError:
                pass
            await _attempt(job)


async def _attempt(job: Callable[[], object]) -> None:
    try:
        await asyncio.to_thread(job)
    except ComityError as error:
        complain(error)
    except Exception:
        log.exception("A background job failed.")


def complain(error: ComityError) -> None:
    """A lost database fails every request and job, so each message is logged once a minute at most."""
    _log_once(str(error), time.monotonic() // 60)


@lru_cache(maxsize=20)
def _log_once(message: str, _minute: float) -> None:
    log.error("%s", message)


async def _service(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service)]
