"""Working on concurrent requests together, on threads, with a bound on what may wait."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from comity.server.limits import overloaded

Job = TypeVar("Job")
Result = TypeVar("Result")
# What a job costs apart from its characters.
_OVERHEAD = 30


class _Request(NamedTuple):
    work: Callable[[list[Any]], Sequence[Any]]
    jobs: Sequence[Any]
    weight: int
    done: asyncio.Future[Sequence[Any]]


class Lane:
    """Requests that come while the lane is busy form its next batch, so none waits for a timer.

    :param capacity: how many characters may wait. A request to an empty lane is always admitted.
    :param batch: about how many characters make a batch.
    :param threads: how many batches may run at once. With one, the jobs of a `work` run in order.
    """

    def __init__(self, name: str, capacity: int, batch: int, threads: int = 1) -> None:
        self.name, self.waiting = name, 0
        self._capacity, self._batch, self._threads = capacity, batch, threads
        self._queue: deque[_Request] = deque()
        self._pool = ThreadPoolExecutor(threads, f"comity-{name}")
        self._running: set[asyncio.Task[None]] = set()

    async def run(
        self, work: Callable[[list[Job]], Sequence[Result]], jobs: Sequence[Job], characters: int
    ) -> Sequence[Result]:
        """`work(jobs)`, perhaps in one call with other requests' jobs for an equal `work`."""
        weight = characters + _OVERHEAD * len(jobs)
        if self.waiting and self.waiting + weight > self._capacity:
            raise overloaded()
        self.waiting += weight
        self._queue.append(
            request := _Request(work, jobs, weight, asyncio.get_running_loop().create_future())
        )
        if len(self._running) < self._threads:
            self._running.add(asyncio.create_task(self._drain()))
        return await request.done

    async def close(self) -> None:
        """Finish what was accepted."""
        await asyncio.gather(*self._running)
        self._pool.shutdown()

    async def _drain(self) -> None:
        while self._queue:
            batch = self._next_batch()
            await self._answer(batch)
            self.waiting -= sum(request.weight for request in batch)
        self._running = {task for task in self._running if task is not asyncio.current_task()}

    def _next_batch(self) -> list[_Request]:
        """The oldest request, and the next ones with its work. The others keep their places."""
        batch, others = [self._queue.popleft()], []
        weight = batch[0].weight
        while self._queue and weight < self._batch:
            if (request := self._queue.popleft()).work == batch[0].work:
                batch.append(request)
                weight += request.weight
            else:
                others.append(request)
        self._queue.extendleft(reversed(others))
        return batch

    async def _answer(self, batch: list[_Request]) -> None:
        jobs = [job for request in batch for job in request.jobs]
        try:
            results = await asyncio.get_running_loop().run_in_executor(self._pool, batch[0].work, jobs)
        except Exception as error:
            for request in batch:
                if not request.done.done():
                    request.done.set_exception(error)
            return
        start = 0
        for request in batch:
            own = results[start : (start := start + len(request.jobs))]
            if not request.done.done():
                request.done.set_result(own)
