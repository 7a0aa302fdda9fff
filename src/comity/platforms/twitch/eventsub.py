"""EventSub's `channel.moderate`, which tells a moderator who did what."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args
from weakref import WeakKeyDictionary

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from comity.message import Removal, RemovalKind
from comity.platforms.connector import PlatformError, TryLater, Unsure
from comity.platforms.journal import Deed
from comity.platforms.twitch import timing
from comity.platforms.twitch.addresses import address
from comity.platforms.twitch.helix import Helix, Refused
from comity.platforms.twitch.login import SCOPES
from comity.platforms.twitch.room import Room, Seen
from comity.readers.logs.exports import number_at, text_at, value_at

_MOST_SUBSCRIPTIONS = 300
_READING = tuple(scope.replace(":manage:", ":read:") for scope in SCOPES)
_WITHOUT = "Comity goes on reading chat, without moderators' names and unbans."


class _Lost(Exception):
    """A session that cannot go on."""


class Moderation:
    """Subscribes every room that the login moderates, and opens a socket only while there may be one."""

    def __init__(self, helix: Helix, rooms: Mapping[str, Room], seen: Seen) -> None:
        self._helix, self._rooms, self._seen = helix, rooms, seen
        #: When the socket last showed that it is alive.
        self.heard = 0.0
        self._session, self._keepalive = "", 10.0
        self._subscribed: set[str] = set()
        #: When each refused room is tried again, and since when each room has been cut off.
        self._refused: WeakKeyDictionary[Room, float] = WeakKeyDictionary()
        self._lost: WeakKeyDictionary[Room, float] = WeakKeyDictionary()
        self._told: WeakKeyDictionary[Room, str] = WeakKeyDictionary()

    async def run(self) -> None:
        failures = 0
        while True:
            while not self._due():
                await asyncio.sleep(timing.TICK)
            try:
                await self._attend()
            except* (OSError, ValueError, WebSocketException, _Lost):
                failures = 0 if self._subscribed else failures + 1
                if failures >= 3:
                    for room in self._due():
                        self._tell(room, "Cannot reach Twitch's EventSub.")
            finally:
                self._subscribed.clear()
                for room in self._rooms.values():
                    self._cut_off(room)
            await asyncio.sleep(timing.backoff(failures))

    def _cut_off(self, room: Room) -> None:
        if room.hearing.pop("eventsub", None):
            self._lost[room] = self.heard

    def _due(self) -> list[Room]:
        waiting = (room for room in self._rooms.values() if "eventsub" not in room.hearing)
        return [
            room for room in waiting if "irc" in room.hearing and self._refused.get(room, 0) < time.time()
        ]

    async def _attend(self) -> None:
        sockets: list[ClientConnection] = []
        try:
            await self._open(address("EVENTSUB"), sockets)
            async with asyncio.TaskGroup() as group:
                group.create_task(self._subscribe_all())
                while url := await self._read(sockets[0]):
                    # Events keep coming on the old socket until the new one is welcomed.
                    old = group.create_task(self._read(sockets[0]))
                    await self._open(url, sockets)
                    await asyncio.wait([old], timeout=timing.TICK)
                    await sockets.pop(0).close()
                    await old
                raise _Lost
        finally:
            for socket in sockets:
                await socket.close()

    async def _open(self, url: str, sockets: list[ClientConnection]) -> None:
        async with asyncio.timeout(timing.ANSWER):
            # Twitch closes a socket on which anything but a pong is sent.
            sockets.append(await connect(url, ping_interval=None, close_timeout=1))
            session = value_at(json.loads(await sockets[-1].recv()), "payload", "session")
        if not (identifier := text_at(session, "id")):
            raise _Lost
        self._session, self.heard = identifier, time.time()
        self._keepalive = number_at(session, "keepalive_timeout_seconds") or self._keepalive

    async def _read(self, socket: ClientConnection) -> str | None:
        """Until the socket ends or falls silent, or Twitch names the next one's address."""
        with suppress(ConnectionClosed, TimeoutError):
            while True:
                async with asyncio.timeout(self._keepalive + timing.LATE):
                    written = await socket.recv()
                self.heard = time.time()
                with suppress(ValueError):
                    frame = json.loads(written)
                    if text_at(frame, "metadata", "message_type") == "session_reconnect":
                        return text_at(frame, "payload", "session", "reconnect_url")
                    self._take(value_at(frame, "metadata"), value_at(frame, "payload"))
        return None

    def _take(self, metadata: Any, payload: Any) -> None:
        kind = text_at(metadata, "message_type")
        channel_id = text_at(payload, "subscription", "condition", "broadcaster_user_id")
        if kind == "revocation":
            self._subscribed.discard(str(channel_id))
            for room in self._rooms.values():
                if self._helix.ids.get(room.name) == channel_id:
                    self._cut_off(room)  # subscribing again finds out what is wrong
        elif kind == "notification" and self._seen.is_new(text_at(metadata, "message_id")):
            event = value_at(payload, "event")
            if found := self._rooms.get(text_at(event, "broadcaster_user_login") or ""):
                _pass_on(found, event, _moment(text_at(metadata, "message_timestamp")))

    async def _subscribe_all(self) -> None:
        failures = 0
        while True:
            for room in self._due():
                try:
                    await self._subscribe(room)
                    failures = 0
                except (TryLater, Unsure) as error:
                    if (failures := failures + 1) >= 3:
                        self._tell(room, str(error))
                    await asyncio.sleep(timing.backoff(failures))
                except PlatformError as error:
                    self._refused[room] = time.time() + timing.REFUSED
                    self._tell(room, str(error))
            await asyncio.sleep(timing.TICK)

    async def _subscribe(self, room: Room) -> None:
        channel_id, moderator_id = await self._helix.moderating(room.name, *_READING)
        if channel_id not in self._subscribed:
            if len(self._subscribed) >= _MOST_SUBSCRIPTIONS:
                raise PlatformError(f"EventSub is full, with {_MOST_SUBSCRIPTIONS} channels.")
            wanted = {
                "type": "channel.moderate",
                "version": "2",
                "condition": {"broadcaster_user_id": channel_id, "moderator_user_id": moderator_id},
                "transport": {"method": "websocket", "session_id": self._session},
            }
            try:
                await self._helix.call("POST", "/eventsub/subscriptions", {}, wanted)
            except Refused as refusal:
                if refusal.status == 400 and "session" in refusal.said:
                    raise _Lost from None
                if refusal.status != 409:  # an earlier request did arrive
                    raise
            self._subscribed.add(channel_id)
        room.hearing["eventsub"] = now = time.time()
        if lost := self._lost.pop(room, None):
            room.sink.notice(
                "gap", f"Moderators' names and unbans were not heard {timing.between(lost, now)}."
            )
        self._told.pop(room, None)
        room.sink.notice("connected", "Reading chat, and who moderates it.")

    def _tell(self, room: Room, cause: str) -> None:
        if self._told.get(room) != cause:
            self._told[room] = cause
            room.sink.notice("problem", f"{_WITHOUT} {cause}")


def _pass_on(room: Room, event: Any, when: float) -> None:
    action = text_at(event, "action") or ""
    details, moderator_id = value_at(event, action), text_at(event, "moderator_user_id")
    account, reason = text_at(details, "user_id"), text_at(details, "reason")
    kind: Any = action.removeprefix("shared_chat_").replace("untimeout", "unban")
    if kind == "warn" and account:
        room.warned(Deed(room.name, kind, account, None, moderator_id, reason), when)
    elif kind in get_args(RemovalKind) and account:
        removal = Removal(
            kind,
            text_at(details, "user_login"),
            when,
            account,
            text_at(details, "message_id"),
            text_at(details, "message_body"),
            moderator=text_at(event, "moderator_user_login"),
            reason=reason,
        )
        if kind == "timeout":
            removal = replace(removal, seconds=max(round(_moment(text_at(details, "expires_at")) - when), 1))
        room.removed(removal, "eventsub", moderator_id)


def _moment(written: str | None) -> float:
    return datetime.fromisoformat(written).timestamp() if written else time.time()
