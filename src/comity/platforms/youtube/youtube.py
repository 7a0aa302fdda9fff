"""The connector."""

import asyncio

from comity.message import Removal
from comity.platforms.connector import PlatformError, Sink, TryLater, Unsure
from comity.platforms.youtube import acting
from comity.platforms.youtube.api import Api
from comity.platforms.youtube.clock import Clock
from comity.platforms.youtube.login import NO_SCOPE, SCOPE, Login
from comity.platforms.youtube.own import Own
from comity.platforms.youtube.quota import Budget, Quota
from comity.platforms.youtube.reading import Reading
from comity.platforms.youtube.videos import find
from comity.review.orders import Ban, Delete, Lift, Order, Timeout

_PAUSE = 5


class YouTube:
    """A `Connector` whose targets are video ids. By default its budget comes from the environment."""

    def __init__(self, budget: Budget | None = None, clock: Clock | None = None) -> None:
        self._clock = clock or Clock()
        self.login = Login(self._clock)
        self.quota = Quota(budget or Budget.from_environment(), self._clock)
        self._api, self._own = Api(self.login, self.quota), Own(self._clock)
        self._readings: dict[str, Reading] = {}

    async def follow(self, target: str, sink: Sink) -> None:
        self._readings[target] = reading = Reading(
            target, sink, self._api, self.quota, self._own, self._clock
        )
        try:
            await reading.run()
        finally:
            self._readings.pop(target, None)

    async def act(self, target: str, order: Order) -> str | None:
        """Only a ban has a handle. A spent quota raises `TryLater`, with the seconds until its reset."""
        if cause := acting.refusal(order):
            raise PlatformError(cause)
        tokens = await self.login.tokens()
        if SCOPE not in tokens.scopes:
            raise PlatformError(NO_SCOPE)
        if isinstance(order, Lift):
            await acting.lift(self._api, order)
            return None
        assert isinstance(order, Delete | Timeout | Ban)
        chat_id = "" if isinstance(order, Delete) else await self._chat_id(target)
        shown, handle, done = acting.as_removal(order), None, True
        sent = await asyncio.to_thread(self._own.sending, target, shown, tokens.account_id)
        try:
            if isinstance(order, Delete):
                done = await acting.delete(self._api, order)
            else:
                handle = await acting.ban(self._api, chat_id, order)
        except (PlatformError, TryLater):
            await self._settle(target, shown, sent, False)
            raise
        await self._settle(target, shown, sent, done)
        return handle

    async def was_done(self, target: str, order: Order, since: float) -> bool | None:
        """YouTube cannot be asked, so this goes by its answers and by what the chat has shown.

        An unconfirmed deletion or lift counts as not done, since sending it again does no harm.
        """
        if not isinstance(order, Delete | Timeout | Ban):
            return False
        done = await asyncio.to_thread(self._own.was_done, target, acting.as_removal(order), since)
        return bool(done) if isinstance(order, Delete) else done

    async def aclose(self) -> None:
        await self._api.aclose()

    async def _chat_id(self, target: str) -> str:
        if (reading := self._readings.get(target)) and reading.video:
            return reading.video.chat_id
        try:
            return (await find(self._api, target)).chat_id
        except Unsure as error:
            raise TryLater(str(error), _PAUSE) from None

    async def _settle(self, target: str, shown: Removal, sent: float, done: bool) -> None:
        await asyncio.to_thread(self._own.settle, target, shown, sent, done)
