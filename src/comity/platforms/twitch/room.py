"""One followed channel: what IRC and EventSub say about it, made into one report."""

import asyncio
import time
from bisect import insort
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Literal

from comity.chat.tallies import refreshed
from comity.errors import InputError
from comity.message import Message, Removal
from comity.platforms.connector import Sink
from comity.platforms.journal import Deed
from comity.platforms.twitch import timing
from comity.platforms.twitch.ledger import Ledger
from comity.readers.logs.irc_line import IrcLine, to_event

Source = Literal["irc", "eventsub"]
# Two reports of one action are at most this far apart by Twitch's clock, and the later waits this long.
_SAME_ACTION, _PAIRED_WITHIN = 10, 60
_REMEMBERED, _SHARED_REMEMBERED = 100_000, 2000


class Seen:
    """The latest deliveries of all channels, to tell a second one."""

    def __init__(self) -> None:
        self._hashes: OrderedDict[int, None] = OrderedDict()

    def is_new(self, *parts: object) -> bool:
        known = (key := hash(parts)) in self._hashes
        refreshed(self._hashes, key, None, _REMEMBERED)
        return not known


@dataclass(eq=False)
class _Action:
    """A moderator's action. A warning has no `removal`.

    :param then: its subject's later messages, which wait so that it is not taken to be about them.
    """

    deed: Deed
    removal: Removal | None
    when: float
    source: Source
    arrived: float = field(default_factory=time.time)
    then: list[Message] = field(default_factory=list)
    complete: asyncio.Event = field(default_factory=asyncio.Event)
    reported: asyncio.Event = field(default_factory=asyncio.Event)


class Room:
    """
    :ivar ids: channels' ids by their logins, to which chat adds this one's.
    :ivar hearing: since when each source has been heard without a gap.
    """

    def __init__(self, name: str, sink: Sink, ledger: Ledger, seen: Seen, ids: dict[str, str]) -> None:
        self.name, self.sink, self.ids, self._ledger, self._seen = name, sink, ids, ledger, seen
        self.hearing: dict[Source, float] = {}
        self._pending: list[_Action] = []
        self._unpaired: OrderedDict[str, list[_Action]] = OrderedDict()
        #: This channel's id for each message of a shared chat, by its id in the channel where it was sent.
        self._copies: OrderedDict[str, str] = OrderedDict()
        self._stirred, self._closed = asyncio.Event(), False

    def hear(self, line: IrcLine) -> None:
        if line.command == "ROOMSTATE" and line.tags.get("room-id"):
            self.ids[self.name] = line.tags["room-id"]
        try:
            event = to_event(line)
        except InputError:
            return
        if event is None or not self._seen.is_new(self.name, line.tags.get("id") or event):
            return
        if event.time is None:
            event = replace(event, time=time.time())
        if isinstance(event, Removal):
            self.removed(event, "irc")
        else:
            self._said(event, line.tags.get("source-id"))

    def removed(self, removal: Removal, source: Source, moderator_id: str | None = None) -> None:
        if removal.message_id and removal.message_id in self._copies:
            removal = replace(removal, message_id=self._copies[removal.message_id])
        subject = (removal.message_id if removal.kind == "delete" else removal.author_id) or removal.author
        deed = Deed(self.name, removal.kind, subject or "", removal.seconds, moderator_id, removal.reason)
        action = _Action(deed, removal, removal.time or 0, source)
        if twin := self._twin(action):
            _merge(twin, action)
        elif self._ledger.journal.is_on_disk:
            self._queue(action)
        else:  # with no login, it is not ours and no name will follow
            self._ledger.note(deed, action.arrived, False)
            self.sink.chat(removal)

    def warned(self, deed: Deed, when: float) -> None:
        self._queue(_Action(deed, None, when, "eventsub"))

    async def settled(self, subject: str) -> None:
        """Wait until the ledger knows all that has been heard about a message or an account."""
        for action in [action for action in self._pending if action.deed.subject == subject]:
            await action.reported.wait()

    async def report(self) -> None:
        """Pass on the moderators' actions in order, until the room is closed and none is left."""
        try:
            while self._pending or not self._closed:
                if self._pending:
                    await self._report(self._pending[0])
                else:
                    self._stirred.clear()
                    await self._stirred.wait()
        finally:
            for action in self._pending:
                action.reported.set()

    def close(self) -> None:
        self._closed = True
        self._stirred.set()
        for action in self._pending:
            action.complete.set()

    def _said(self, message: Message, source_id: str | None) -> None:
        if source_id and message.id:
            refreshed(self._copies, source_id, message.id, _SHARED_REMEMBERED)
        if message.author_id:
            self._ledger.spoke(self.name, message.author_id)
        for action in reversed(self._pending):
            if action.deed.subject == message.author_id and action.when < (message.time or 0):
                action.then.append(message)
                return
        self.sink.chat(message)

    def _queue(self, action: _Action) -> None:
        on_both = action.deed.kind not in ("unban", "warn") and len({*self.hearing, action.source}) == 2
        if not on_both:
            action.complete.set()
        insort(self._pending, action, key=lambda one: one.when)
        self._stirred.set()

    def _twin(self, action: _Action) -> _Action | None:
        """The same action as the other source told it. Otherwise this one waits for its own twin."""
        unpaired, oldest = self._unpaired, action.arrived - _PAIRED_WITHIN
        while unpaired and all(one.arrived < oldest for one in next(iter(unpaired.values()))):
            unpaired.popitem(last=False)
        earlier = [one for one in unpaired.pop(action.deed.key, ()) if one.arrived >= oldest]
        twins = [one for one in earlier if one.source != action.source and _alike(one, action)]
        twin = min(twins, key=lambda one: abs(one.when - action.when), default=None)
        unpaired[action.deed.key] = [one for one in earlier if one is not twin] + ([] if twin else [action])
        return twin

    async def _report(self, action: _Action) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(action.complete.wait(), action.arrived + timing.ECHO - time.time())
        if action is not self._pending[0]:  # the slower source has told of an earlier one
            return
        async with self._ledger.turn(action.deed):
            ours = await self._ledger.claim(action.deed, action.when)
            if not (ours and ours.answered):
                await self._ledger.keep(action.deed, action.arrived, bool(ours))
        if action.removal and not ours:
            self.sink.chat(action.removal)
        for message in action.then:
            self.sink.chat(message)
        self._pending.remove(action)
        action.reported.set()


def _alike(one: _Action, other: _Action) -> bool:
    lengths = abs((one.deed.seconds or 0) - (other.deed.seconds or 0))
    return abs(one.when - other.when) <= _SAME_ACTION and lengths <= _SAME_ACTION


def _merge(first: _Action, second: _Action) -> None:
    """IRC has the exact time and length, and EventSub the moderator and the reason."""
    irc, named = (first, second) if first.source == "irc" else (second, first)
    assert irc.removal and named.removal
    told = {part.name: getattr(irc.removal, part.name) for part in fields(Removal)}
    first.removal = replace(named.removal, **{key: value for key, value in told.items() if value is not None})
    first.deed, first.when = named.deed._replace(seconds=irc.deed.seconds), irc.when
    first.complete.set()
