"""EventSub over WebSocket, with `channel.moderate` alone."""

import asyncio
import json
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime

from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed

from fake_twitch.world import Refusal, on_loop


class Session:
    def __init__(self, socket):
        self.id, self.socket, self.subscriptions, self.frozen = uuid.uuid4().hex, socket, [], False


class Events:
    """
    :ivar keepalive: the seconds of silence that the welcome promises at most.
    :ivar delay: the seconds by which events lag behind chat.
    """

    def __init__(self, world):
        self.world, self.loop = world, world.loop
        self.sessions, self.keepalive, self.delay, self.opened = {}, 10, 0, 0

    @staticmethod
    def moment(milliseconds):
        return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S.%f000Z")

    def subscribers(self, channel):
        return [
            (session, subscription)
            for session in list(self.sessions.values())
            for subscription in session.subscriptions
            if subscription["condition"]["broadcaster_user_id"] == self.world.user_id(channel)
        ]

    def subscribe(self, wanted):
        if not (session := self.sessions.get(wanted["transport"]["session_id"])):
            raise Refusal(400, "websocket transport session does not exist or has already disconnected")
        if any(one["condition"] == wanted["condition"] for one in session.subscriptions):
            raise Refusal(409, "subscription already exists")
        if len(session.subscriptions) >= 300 or len(self.sessions) > 3:
            raise Refusal(429, "websocket transport limit exceeded")
        session.subscriptions.append(made := wanted | {"id": uuid.uuid4().hex, "status": "enabled"})
        return made

    def publish(self, channel, event, stamp):
        for session, subscription in self.subscribers(channel):
            payload = {"subscription": subscription, "event": event}
            if self.delay:
                self.loop.call_later(self.delay, self._send, session, "notification", payload, stamp)
            else:
                self._send(session, "notification", payload, stamp)

    def revoke(self, login, channel=None):
        for session in self.sessions.values():
            for one in list(session.subscriptions):
                where, who = map(self.world.login_of, one["condition"].values())
                if who == login and channel in (None, where):
                    session.subscriptions.remove(one)
                    self._send(
                        session, "revocation", {"subscription": one | {"status": "authorization_revoked"}}
                    )

    @on_loop
    def reconnect(self):
        for session in self.sessions.values():
            url = f"{self.world.settings['COMITY_TWITCH_EVENTSUB_URL']}?resume={session.id}"
            self._send(session, "session_reconnect", {"session": {"id": session.id, "reconnect_url": url}})

    @on_loop
    def drop(self):
        while self.sessions:
            self.sessions.popitem()[1].socket.transport.abort()

    @on_loop
    def freeze(self):
        for session in self.sessions.values():
            session.frozen = True

    async def serve(self, socket):
        resumed = socket.request.path.partition("?resume=")[2]
        if not (session := self.sessions.get(resumed) if resumed else Session(socket)):
            await socket.close(4007)
            return
        self.sessions[session.id], session.socket = session, socket
        self.opened += 1
        about = {"id": session.id, "status": "connected", "keepalive_timeout_seconds": self.keepalive}
        self._send(session, "session_welcome", {"session": about})
        with suppress(ConnectionClosed):
            await socket.close(await self._keep_alive(session, socket))
        if session.socket is socket:
            self.sessions.pop(session.id, None)

    async def _keep_alive(self, session, socket):
        """The code to close with."""
        unused = time.monotonic() + 10
        while session.subscriptions or time.monotonic() < unused:
            try:
                await asyncio.wait_for(socket.recv(), 0.2)
            except TimeoutError:
                self._send(session, "session_keepalive", {})
            else:
                self.world.violations.append("data was sent to EventSub")
                return 4001
        return 4003

    def _send(self, session, kind, payload, stamp=None):
        metadata = {"message_id": uuid.uuid4().hex, "message_type": kind}
        metadata["message_timestamp"] = self.moment(stamp or time.time() * 1000)
        for _ in range(0 if session.frozen else self.world.copies if kind == "notification" else 1):
            broadcast([session.socket], json.dumps({"metadata": metadata, "payload": payload}))
