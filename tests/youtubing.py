"""The YouTube connector against the local YouTube, on a clock that moves only when told to."""

import asyncio
import functools
from datetime import datetime
from itertools import pairwise

from fake_youtube import VIDEO

from comity.message import Message, Removal
from comity.platforms.youtube import Budget, YouTube

NOON = datetime.fromisoformat("2027-01-07T12:00-08:00").timestamp()
MIDNIGHT = NOON + 12 * 3600
PLENTY = Budget(quota=10**9)


class Clock:
    def __init__(self):
        self.time, self.sleepers = NOON, {}

    def now(self):
        return self.time

    async def sleep(self, seconds):
        woken = asyncio.Event()
        self.sleepers[woken] = self.time + seconds
        try:
            await woken.wait()
        finally:
            self.sleepers.pop(woken, None)

    def wake_next(self):
        woken = min(self.sleepers, key=self.sleepers.get)
        self.time = max(self.time, self.sleepers.pop(woken))
        woken.set()


class Heard:
    """A sink."""

    def __init__(self):
        self.events, self.history, self.streams, self.notices = [], [], [], []

    def chat(self, event, history=False):
        (self.history if history else self.events).append(event)

    def stream(self, category, live):
        self.streams.append(live)

    def notice(self, kind, text):
        self.notices.append((kind, text))

    def told(self, kind):
        return [text for one, text in self.notices if one == kind]

    @property
    def texts(self):
        return [event.text for event in self.events if isinstance(event, Message)]

    @property
    def removals(self):
        return [event for event in self.events + self.history if isinstance(event, Removal)]


class Scene:
    """Each connector stands for a process: they share nothing but files."""

    def __init__(self, fake, clock):
        self.fake, self.chat, self.clock = fake, fake.chat, clock
        self._connectors, self._tasks = [], []
        fake.interval = 5

    def connector(self, budget=PLENTY):
        self._connectors.append(YouTube(budget, self.clock))
        return self._connectors[-1]

    async def follow(self, connector=None, video=VIDEO):
        """Follow a chat up to the end of the first turn."""
        heard = Heard()
        self._tasks.append(asyncio.create_task((connector or self.connector()).follow(video, heard)))
        await self._settle()
        return heard

    async def turn(self, times=1):
        for _ in range(times):
            self.clock.wake_next()
            await self._settle()

    async def until(self, moment):
        while min(self.clock.sleepers.values()) <= moment:
            await self.turn()

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._tasks.clear()

    async def close(self):
        await self.stop()
        for connector in self._connectors:
            await connector.aclose()

    def waits(self):
        return [later - earlier for earlier, later in pairwise(self.chat.polls)]

    async def _settle(self):
        """Wait until every follower sleeps or has ended, and raise what ended one."""
        async with asyncio.timeout(30):
            while sum(not task.done() for task in self._tasks) > len(self.clock.sleepers):
                await asyncio.sleep(0.001)
        for task in [task for task in self._tasks if task.done()]:
            self._tasks.remove(task)
            task.result()


def played(test):
    """Run an `async` test that takes the fixture `scene`."""

    async def play(scene, **fixtures):
        try:
            await test(scene=scene, **fixtures)
        finally:
            await scene.close()

    return functools.wraps(test)(lambda **fixtures: asyncio.run(play(**fixtures)))
