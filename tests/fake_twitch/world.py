"""Channels, accounts and what moderators do to them."""

import asyncio
import math
import time
from dataclasses import dataclass, field
from functools import wraps
from typing import NamedTuple


class Done(NamedTuple):
    """`kind` is delete, clear, warn, timeout, ban or unban. `subject` is a message's or an account's id."""

    kind: str
    channel: str
    subject: str | None
    seconds: int | None = None
    reason: str | None = None


class Refusal(Exception):
    """With a status and a message."""


@dataclass
class Channel:
    moderators: set
    category: str = "Just Chatting"
    live: bool = True
    suspended: bool = False
    blocked_terms: list = field(default_factory=list)
    #: The author and text of each standing message by its id, and when each login's sentence ends.
    messages: dict = field(default_factory=dict)
    sentences: dict = field(default_factory=dict)


def on_loop(method):
    """Lets any thread call a method, which runs on the servers' own."""

    @wraps(method)
    def run(self, *arguments, **options):
        async def call():
            return method(self, *arguments, **options)

        return asyncio.run_coroutine_threadsafe(call(), self.loop).result(30)

    return run


class World:
    def __init__(self, loop):
        self.loop = loop
        self.channels, self.done, self.violations = {}, [], []
        #: How many times each chat line and each event is delivered.
        self.copies = 1
        self._ids, self._logins, self._last = {}, {}, 0

    def add_channel(self, name, moderators=("modfox", "modowl"), **more):
        self.user_id(name)
        self.channels[name] = Channel({name, *moderators}, **more)

    def user_id(self, login):
        identifier = self._ids.setdefault(login, str(1000 + len(self._ids)))
        self._logins[identifier] = login
        return identifier

    def login_of(self, identifier):
        return self._logins.get(identifier)

    def stamp(self):
        """Milliseconds, which no two actions share."""
        self._last = max(self._last + 1, int(time.time() * 1000))
        return self._last

    def sentence(self, channel, login):
        """The seconds that are left of a timeout. A ban has infinitely many."""
        return max(self.channels[channel].sentences.get(login, 0) - time.time(), 0)

    @on_loop
    def by_hand(self, kind, channel, subject, seconds=None, moderator="modowl", reason="", shared=False):
        """A moderator's action on Twitch itself, on a login or a message's id."""
        self.moderate(kind, channel, subject, seconds, moderator, reason, shared)

    def moderate(self, kind, name, subject, seconds, moderator, reason, shared=False):
        channel, stamp = self.channels[name], self.stamp()
        tags, details, login = {"room-id": self.user_id(name), "tmi-sent-ts": stamp}, {}, subject
        if kind == "delete":
            login, text = channel.messages.pop(subject)
            details = {"message_id": subject, "message_body": text}
            tags |= {"login": login, "room-id": "", "target-msg-id": subject}
            self.chat.publish(name, tags, f":tmi.twitch.tv CLEARMSG #{name} :{text}")
        elif kind == "clear":
            channel.messages.clear()
            self.chat.publish(name, tags, f":tmi.twitch.tv CLEARCHAT #{name}")
        elif kind == "unban":
            kind = "unban" if channel.sentences.pop(login) == math.inf else "untimeout"
        else:
            details = {"reason": reason}
        if kind in ("timeout", "ban"):
            channel.sentences[login] = time.time() + seconds if seconds else math.inf
            tags["target-user-id"] = self.user_id(login)
            if seconds:
                tags["ban-duration"], details["expires_at"] = (
                    seconds,
                    self.events.moment(stamp + seconds * 1000),
                )
            self.chat.publish(name, tags, f":tmi.twitch.tv CLEARCHAT #{name} :{login}")
        action = f"shared_chat_{kind}" if shared else kind
        event = self.named("broadcaster_user", name) | self.named("moderator_user", moderator)
        event |= {"action": action, action: login and self.named("user", login) | details}
        self.events.publish(name, event, stamp)

    def named(self, prefix, login):
        return {
            f"{prefix}_id": self.user_id(login),
            f"{prefix}_login": login,
            f"{prefix}_name": login.title(),
        }
