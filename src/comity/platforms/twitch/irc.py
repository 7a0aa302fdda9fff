"""Reading chat with no account: many channels over few sockets, each replaced when it fails."""

import asyncio
import random
import time
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from comity.errors import InputError
from comity.platforms.twitch import timing
from comity.platforms.twitch.addresses import address, no_such_channel
from comity.platforms.twitch.room import Room
from comity.readers.logs.irc_line import IrcLine, parse_line

# Twitch allows 100. At 20 joins in 10 seconds, 50 are back within half a minute.
_ROOMS_A_SOCKET = 50
_SHUT = ("msg_channel_suspended", "msg_room_not_found", "tos_ban")


class Seat:
    """A room's place in chat, which passes from socket to socket.

    :ivar shut: is set when the channel turns out not to exist.
    """

    def __init__(self, room: Room) -> None:
        self.room, self.shut = room, asyncio.Event()
        self.joined: dict[_Socket, float] = {}
        self._lost: float | None = None
        self._troubled = False

    @property
    def was_joined(self) -> bool:
        return bool(self.joined) or self._lost is not None

    @property
    def is_stranded(self) -> bool:
        return all(socket.spent.is_set() for socket in self.joined)

    def gain(self, socket: "_Socket") -> None:
        self.joined[socket] = now = time.time()
        if len(self.joined) == 1:
            self._resume(self._lost, now)

    def lose(self, socket: "_Socket", until: float) -> None:
        del self.joined[socket]
        if not self.joined:
            self._lost = until
            self.room.hearing.pop("irc", None)
            self.trouble("The connection to Twitch's chat was lost. Comity is reconnecting.")
        elif (since := min(self.joined.values())) > until:
            self._resume(until, since)

    def trouble(self, text: str) -> None:
        if not (self._troubled or self.joined):
            self._troubled = True
            self.room.sink.notice("problem", text)

    def _resume(self, lost: float | None, since: float) -> None:
        if lost is not None:
            self.room.sink.notice("gap", f"Chat was not heard {timing.between(lost, since)}.")
        self._troubled, self.room.hearing["irc"] = False, since
        self.room.sink.notice("connected", "Reading chat.")


class Chat:
    def __init__(self) -> None:
        self._links: list[_Link] = []
        self._joins, self._logins = timing.Pace(), timing.Pace()

    async def read(self, room: Room) -> None:
        """Give a room its lines until cancelled. Raises `PlatformError` if there is no such channel."""
        link = next((link for link in self._links if len(link.seats) < _ROOMS_A_SOCKET), None)
        if link is None:
            self._links.append(link := _Link(address("IRC"), self._joins, self._logins))
        seat = link.seats[room.name] = Seat(room)
        shut = asyncio.create_task(seat.shut.wait())
        try:
            await asyncio.wait((shut, link.task), return_when=asyncio.FIRST_COMPLETED)
            raise (link.task.exception() if link.task.done() else None) or no_such_channel(room.name)
        finally:
            shut.cancel()
            del link.seats[room.name]
            if not link.seats:
                self._links.remove(link)
                link.task.cancel()
                await asyncio.wait([link.task])

    def heard(self, channel: str) -> float:
        """When a socket that is in this channel last showed that it is alive."""
        seats = [link.seats[channel] for link in self._links if channel in link.seats]
        return max((socket.heard for seat in seats for socket in seat.joined), default=0)


class _Link:
    """Keeps one socket open for some rooms, and for a moment two when Twitch asks for a new one."""

    def __init__(self, url: str, joins: timing.Pace, logins: timing.Pace) -> None:
        self.url, self.joins, self._logins = url, joins, logins
        self.seats: dict[str, Seat] = {}
        self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        failures = 0
        async with asyncio.TaskGroup() as sockets:
            while True:
                await self._logins.wait()
                socket = _Socket(self)
                sockets.create_task(socket.run())
                await socket.spent.wait()
                failures = 0 if socket.worked else failures + 1
                if failures:
                    await asyncio.sleep(timing.backoff(failures))


class _Socket:
    """:ivar spent: is set when another socket is needed."""

    def __init__(self, link: _Link) -> None:
        self.spent, self.worked, self.heard = asyncio.Event(), False, 0.0
        self._link = link
        #: When each seat's JOIN is given up on, and how many were sent.
        self._asked: dict[Seat, tuple[float, int]] = {}

    async def run(self) -> None:
        url = self._link.url
        try:
            socket = await connect(url, open_timeout=timing.ANSWER, ping_interval=None, close_timeout=1)
        except (OSError, ValueError, WebSocketException) as error:
            cause = f"Cannot reach Twitch's chat at {url} ({type(error).__name__})."
        else:
            cause = f"{url} closed the connection."
            try:
                await self._converse(socket)
            finally:
                await socket.close()
        for seat in self._link.seats.values():
            if self in seat.joined:
                seat.lose(self, self.heard)
            elif not self.spent.is_set():
                seat.trouble(f"{cause} Comity keeps trying.")
        self.spent.set()

    async def _converse(self, socket: ClientConnection) -> None:
        self.heard = time.time()
        await _send(socket, "CAP REQ :twitch.tv/tags twitch.tv/commands")
        await _send(socket, "PASS SCHMOOPIIE")
        await _send(socket, f"NICK justinfan{random.randrange(10_000, 100_000)}")
        async with asyncio.TaskGroup() as group:
            chores = [group.create_task(chore(socket)) for chore in (self._join, self._ping, self._retire)]
            await self._read(socket)
            for chore in chores:
                chore.cancel()

    async def _read(self, socket: ClientConnection) -> None:
        try:
            while True:
                frame = await socket.recv(decode=False)
                self.heard = time.time()
                for written in frame.decode(errors="replace").split("\r\n"):
                    try:
                        line = parse_line(written)
                    except InputError:
                        continue
                    if line.command == "PING":
                        await _send(socket, f"PONG :{line.text}")
                    else:
                        self._take(line)
        except ConnectionClosed as closed:
            if closed.rcvd:  # all that was sent before a close frame has come
                self.heard = time.time()

    def _take(self, line: IrcLine) -> None:
        if line.command == "RECONNECT":
            self.spent.set()
        elif not (seat := self._link.seats.get(line.channel)):
            return
        elif line.command == "NOTICE":
            if line.tags.get("msg-id") in _SHUT:
                seat.shut.set()
        elif line.command != "PART":
            if self not in seat.joined and seat in self._asked:
                self.worked = True
                seat.gain(self)
            seat.room.hear(line)

    async def _join(self, socket: ClientConnection) -> None:
        seats = self._link.seats
        while not self.spent.is_set():
            if left := next((seat for seat in self._asked if seats.get(seat.room.name) is not seat), None):
                del self._asked[left]
                await _send(socket, f"PART #{left.room.name}")
            elif seat := next(filter(self._is_due, seats.values()), None):
                await self._ask(socket, seat)
            else:
                await asyncio.sleep(timing.TICK)

    def _is_due(self, seat: Seat) -> bool:
        """Silence means something only once the socket has shown that it is alive."""
        due, _ = self._asked.get(seat, (0, 0))
        return self not in seat.joined and not seat.shut.is_set() and self.heard > due

    async def _ask(self, socket: ClientConnection, seat: Seat) -> None:
        """Twitch says nothing about a channel that does not exist, and now and then overlooks a JOIN."""
        _, tries = self._asked.get(seat, (0, 0))
        if tries >= 2 and not seat.was_joined:
            seat.shut.set()
            return
        await self._link.joins.wait()
        self._asked[seat] = time.time() + (timing.JOIN if tries < 2 else timing.REFUSED), tries + 1
        await _send(socket, f"JOIN #{seat.room.name}")

    async def _ping(self, socket: ClientConnection) -> None:
        while True:
            heard = self.heard
            await asyncio.sleep(heard + timing.SILENCE - time.time())
            if self.heard == heard:
                await _send(socket, "PING :comity")
                for _ in range(round(timing.ANSWER / timing.TICK)):  # a stalled process is no dead socket
                    await asyncio.sleep(timing.TICK)
                    if self.heard != heard:
                        break
                else:
                    socket.transport.abort()

    async def _retire(self, socket: ClientConnection) -> None:
        """After a RECONNECT, go on reading until a new socket is in all of this one's rooms."""
        await self.spent.wait()
        while any(self in seat.joined and seat.is_stranded for seat in self._link.seats.values()):
            await asyncio.sleep(timing.TICK)
        await asyncio.sleep(timing.HANDOVER)
        await socket.close()


async def _send(socket: ClientConnection, line: str) -> None:
    """Only the reader acts on a closed socket, since lines may still wait in it."""
    with suppress(ConnectionClosed):
        await socket.send(f"{line}\r\n")
