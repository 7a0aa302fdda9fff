"""The connector for Twitch."""

import asyncio
import time
from weakref import WeakKeyDictionary

from comity.errors import InputError
from comity.platforms.connector import PlatformError, Sink, TryLater
from comity.platforms.twitch import blocked_terms, timing
from comity.platforms.twitch.acting import carry_out, deed_of
from comity.platforms.twitch.addresses import ADDRESSES, address, channel_login
from comity.platforms.twitch.eventsub import Moderation
from comity.platforms.twitch.helix import Helix
from comity.platforms.twitch.irc import Chat
from comity.platforms.twitch.ledger import Ledger
from comity.platforms.twitch.login import Login
from comity.platforms.twitch.room import Room, Seen, Source
from comity.platforms.twitch.streams import report_streams
from comity.review.orders import Order


class Twitch:
    """A `Connector`, to be used on one event loop. Making one opens nothing.

    It reads any channel with no account. While `login` holds a moderator's tokens, it also reports who did
    what and the stream's state, and can act. A message that was sent in a partner's channel has the role
    `shared_chat`.
    """

    def __init__(self) -> None:
        self.login = Login()
        self._helix, self._ledger = Helix(self.login), Ledger()
        self._chat, self._seen = Chat(), Seen()
        self._rooms: dict[str, Room] = {}
        self._moderation: Moderation | None = None
        self._attending: asyncio.Task[None] | None = None
        self._following: set[asyncio.Task[None]] = set()

    async def follow(self, target: str, sink: Sink) -> None:
        name = _name(target)
        for service in ADDRESSES:  # a wrong setting is refused now, and not after a login
            address(service)
        await self._ledger.load()
        if name in self._rooms:
            raise PlatformError(f"{name} is being followed already.")
        room = self._rooms[name] = Room(name, sink, self._ledger, self._seen, self._helix.ids)
        if self._attending is None or self._attending.done():
            self._attending = asyncio.create_task(self._attend())
        reading, reporting = asyncio.create_task(self._chat.read(room)), asyncio.create_task(room.report())
        for task in (reading, reporting):
            self._following.add(task)
            task.add_done_callback(self._following.discard)
        try:
            ended, _ = await asyncio.wait(
                (reading, reporting, self._attending), return_when=asyncio.FIRST_COMPLETED
            )
            for task in ended:
                if not task.cancelled():
                    task.result()
        finally:
            del self._rooms[name]
            reading.cancel()
            room.close()
            await asyncio.wait((reading, reporting))

    async def act(self, target: str, order: Order) -> str | None:
        """A timeout that would shorten a known one, or replace a ban, counts as done and is not sent.

        Given its handle, a `Lift` ends only what Comity itself imposed.
        """
        deed = deed_of(_name(target), order)
        return await carry_out(self._helix, self._ledger, self._rooms.get(deed.channel), deed, order)

    async def was_done(self, target: str, order: Order, since: float) -> bool | None:
        """For an action with no answer, this listens for its echo, which can take some seconds."""
        deed = deed_of(_name(target), order)
        source: Source = "eventsub" if deed.kind in ("warn", "unban") else "irc"
        asked = time.time()
        while True:
            room, heard = self._rooms.get(deed.channel), self._heard(source, deed.channel)
            if room:
                await room.settled(deed.subject)
            if (done := await self._ledger.journal.was_done(deed, since)) is not None:
                return done
            if not room or room.hearing.get(source, asked) >= since:
                return None
            if heard > asked + timing.ECHO:
                return False
            await asyncio.sleep(timing.TICK)

    async def blocked_terms(self, target: str) -> list[blocked_terms.BlockedTerm]:
        """The channel's public and lasting blocked terms. Needs a moderator's login."""
        return await blocked_terms.fetch(self._helix, _name(target))

    async def aclose(self) -> None:
        """Any `follow` that still runs returns."""
        if self._attending:
            self._attending.cancel()
            await asyncio.wait([self._attending, *self._following])
        await self._helix.aclose()

    def _heard(self, source: Source, channel: str) -> float:
        if source == "irc":
            return self._chat.heard(channel)
        return self._moderation.heard if self._moderation else 0

    async def _attend(self) -> None:
        """Do what needs a login while there is one, and start afresh when it changes."""
        told: WeakKeyDictionary[Room, str] = WeakKeyDictionary()
        login = None
        while self._rooms:
            async with asyncio.TaskGroup() as group:
                chores: list[asyncio.Task[None]] = []
                if login:
                    self._moderation = Moderation(self._helix, self._rooms, self._seen)
                    works = self._moderation.run(), report_streams(self._helix, self._rooms)
                    chores = list(map(group.create_task, works))
                while self._rooms and (present := await self._present(login, told)) == login:
                    await asyncio.sleep(timing.LOGIN)
                for chore in chores:
                    chore.cancel()
            login = present

    async def _present(self, before: object, told: WeakKeyDictionary[Room, str]) -> object:
        """What tells a valid login from another, or `None`. Asking keeps it validated and renewed."""
        if not self.login.file.path.exists():
            return None
        try:
            tokens = await self.login.tokens()
        except TryLater as error:
            await asyncio.sleep(error.seconds)
            return before
        except PlatformError as error:
            for room in self._rooms.values():
                if "irc" in room.hearing and told.get(room) != str(error):
                    told[room] = str(error)
                    room.sink.notice("problem", f"Comity goes on reading chat, but cannot act. {error}")
            return None
        told.clear()
        return tokens.client_id, tokens.account_id, sorted(tokens.scopes)


def _name(target: str) -> str:
    try:
        return channel_login(target)
    except InputError as error:
        raise PlatformError(str(error)) from None
