"""Waiting out a database or a lane that refuses for a while."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from comity.errors import StoreError
from comity.server.limits import Refusal
from comity.server.service import complain

Result = TypeVar("Result")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0


async def patiently(work: Callable[[], Awaitable[Result]]) -> Result:
    pause = _FIRST_PAUSE
    while True:
        try:
            return await work()
        except StoreError as error:
            complain(error)
        except Refusal:
            pass
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


async def stored(work: Callable[[], Result]) -> Result:
    """Blocking work on the database, again until that takes it."""
    return await patiently(lambda: asyncio.to_thread(work))
