"""The connector."""

from comity.platforms.connector import PlatformError, Sink, TryLater, Unsure
from comity.platforms.journal import Deed, Journal
from comity.platforms.youtube import acting
from comity.platforms.youtube.api import Api, Refused
from comity.platforms.youtube.clock import Clock
from comity.platforms.youtube.login import NO_SCOPE, SCOPE, Login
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
        self._api, self._journal = Api(self.login, self.quota), Journal("youtube", self._clock.now)
        self._readings: dict[str, Reading] = {}

    async def follow(self, target: str, sink: Sink) -> None:
        self._readings[target] = reading = Reading(
            target, sink, self._api, self.quota, self._journal, self._clock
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
        chat_id = await self._chat_id(target) if isinstance(order, Timeout | Ban) else ""
        try:
            async with self._journal.sending(Deed.of(target, order)._replace(moderator_id=tokens.account_id)):
                if isinstance(order, Timeout | Ban):
                    return await acting.ban(self._api, chat_id, order)
                if isinstance(order, Delete):
                    await acting.delete(self._api, order)
                elif isinstance(order, Lift):
                    await acting.lift(self._api, order)
        except Refused as refused:
            if acting.GONE.isdisjoint(refused.reasons):
                raise
        return None

    async def was_done(self, target: str, order: Order, since: float) -> bool | None:
        """YouTube cannot be asked, so this goes by its answers and by what the chat has shown.

        An unconfirmed deletion or lift counts as not done, since sending it again does no harm.
        """
        done = await self._journal.was_done(Deed.of(target, order), since)
        return bool(done) if isinstance(order, Delete | Lift) else done

    async def aclose(self) -> None:
        await self._api.aclose()

    async def _chat_id(self, target: str) -> str:
        if (reading := self._readings.get(target)) and reading.video:
            return reading.video.chat_id
        try:
            return (await find(self._api, target)).chat_id
        except Unsure as error:
            raise TryLater(str(error), _PAUSE) from None
