"""IRC over WebSocket, for anonymous readers."""

import time
import uuid
from contextlib import suppress

from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed

from fake_twitch.world import on_loop

_ESCAPES = str.maketrans({"\\": "\\\\", ";": "\\:", " ": "\\s", "\r": "\\r", "\n": "\\n"})


class Reader:
    def __init__(self, socket):
        self.socket, self.rooms, self.capabilities, self.nick = socket, set(), set(), None
        self.frozen = False

    def send(self, *lines):
        if not self.frozen:
            broadcast([self.socket], "".join(f"{line}\r\n" for line in lines))


class Chat:
    """
    :ivar window: the seconds in which 20 joins and 20 logins are allowed.
    :ivar received: every line from a client.
    :ivar overlooked: how many of the next JOINs get no answer.
    :ivar down: whether new sockets are dropped at once.
    """

    def __init__(self, world):
        self.world, self.loop = world, world.loop
        self.readers, self.received = [], []
        self.window, self.overlooked, self.down = 10, 0, False
        self._times = {"JOIN": [], "NICK": []}

    def listeners(self, channel):
        return [reader for reader in list(self.readers) if channel in reader.rooms and not reader.frozen]

    def say(self, channel, author, text, tags):
        world = self.world
        state = world.channels[channel]
        badge = "broadcaster/1" if author == channel else "moderator/1" * (author in state.moderators)
        usual = {"badges": badge, "emotes": "", "first-msg": 0, "id": str(uuid.uuid4())}
        usual |= {"room-id": world.user_id(channel), "user-id": world.user_id(author)}
        tags = usual | {"tmi-sent-ts": int(time.time() * 1000)} | tags
        state.messages[tags["id"]] = author, text
        self.publish(channel, tags, f":{author}!{author}@{author}.tmi.twitch.tv PRIVMSG #{channel} :{text}")
        return tags["id"]

    def publish(self, channel, tags, line):
        written = ";".join(f"{key}={str(value).translate(_ESCAPES)}" for key, value in tags.items())
        for reader in self.listeners(channel):
            if " PRIVMSG " in line or "twitch.tv/commands" in reader.capabilities:
                tagged = f"@{written} {line}" if "twitch.tv/tags" in reader.capabilities else line
                reader.send(*[tagged] * self.world.copies)

    @on_loop
    def raw(self, *lines):
        """One frame, to every socket."""
        for reader in self.readers:
            reader.send(*lines)

    def reconnect(self):
        self.raw(":tmi.twitch.tv RECONNECT")

    @on_loop
    def drop(self):
        for reader in self.readers:
            reader.rooms.clear()
            reader.socket.transport.abort()

    @on_loop
    def freeze(self):
        """The open sockets stay open, and say nothing more."""
        for reader in self.readers:
            reader.frozen = True

    async def serve(self, socket):
        if self.down:
            socket.transport.abort()
            return
        self.readers.append(reader := Reader(socket))
        with suppress(ConnectionClosed):
            async for frame in socket:
                for line in frame.splitlines():
                    self.received.append(line)
                    self._answer(reader, *line.partition(" ")[::2])
        self.readers.remove(reader)

    def _answer(self, reader, command, rest):
        if command == "CAP":
            reader.capabilities = set(rest.partition(":")[2].split())
            reader.send(f":tmi.twitch.tv CAP * ACK :{rest.partition(':')[2]}")
        elif command == "NICK" and rest.startswith("justinfan") and self._is_allowed("NICK"):
            reader.nick = rest
            reader.send(f":tmi.twitch.tv 001 {rest} :Welcome, GLHF!", f":tmi.twitch.tv 376 {rest} :>")
        elif command == "PING":
            reader.send(f":tmi.twitch.tv PONG tmi.twitch.tv {rest}")
        elif command == "JOIN" and reader.nick:
            for name in rest.split(","):
                self._join(reader, name.removeprefix("#"))
        elif command == "PART":
            reader.rooms.discard(rest.removeprefix("#"))
            reader.send(f":{reader.nick}!{reader.nick}@tmi.twitch.tv PART {rest}")
        elif command not in ("PASS", "PONG"):
            self.world.violations.append(f"an anonymous reader sent {command}")

    def _join(self, reader, name):
        if not self._is_allowed("JOIN") or not (channel := self.world.channels.get(name)):
            return
        if self.overlooked:
            self.overlooked -= 1
        elif len(reader.rooms) >= 100:
            self.world.violations.append("over 100 rooms")
        elif channel.suspended:
            reader.send(f"@msg-id=msg_channel_suspended :tmi.twitch.tv NOTICE #{name} :It is suspended.")
        else:
            reader.rooms.add(name)
            reader.send(
                f":{reader.nick}!{reader.nick}@tmi.twitch.tv JOIN #{name}",
                f"@room-id={self.world.user_id(name)};slow=0 :tmi.twitch.tv ROOMSTATE #{name}",
            )

    def _is_allowed(self, command):
        (times := self._times[command]).append(time.monotonic())
        if over := len(times) > 20 and times[-1] - times[-21] < self.window:
            self.world.violations.append(f"too many of {command}")
        return not over
