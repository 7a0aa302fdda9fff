"""Taking in chat: each message is judged in its channel, stored once and, if it is flagged, queued."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.exc import IntegrityError

from comity.chat.batch import Batch, Judged, judge_chat
from comity.message import Message, Removal
from comity.review import items, queue
from comity.review.communities import add_channels
from comity.review.desk import Desk
from comity.review.events import Changes
from comity.review.removals import store_removal
from comity.store import messages as stored
from comity.store.columns import storable
from comity.store.database import insert_many
from comity.store.schema import messages

_Key = tuple[str, str | None]
_Receipts = dict[_Key, dict[str, Any]]
_MOST_UNSTORED, _LOOKED_UP_AT_ONCE = 5000, 50
_NAMED = select(*messages.c["channel", "external_id", "verdict", "item_id"]).where(
    messages.c.channel.in_(bindparam("channels")), messages.c.external_id.in_(bindparam("ids"))
)


class Post(NamedTuple):
    """
    :param source: `api`, or the platform that a connector read this from.
    :param history: whether it was said before the connector came.
    :param scored: a batch in which its text has been scored already.
    """

    channel: str
    event: Message | Removal
    source: str = "api"
    history: bool = False
    scored: Batch | None = None


def take(desk: Desk, posts: Sequence[Post]) -> list[dict[str, Any]]:
    """A receipt for each post, once all are on disk. A message's has its `id`, `verdict`, `item` and whether
    it is a `duplicate`, which is neither judged nor stored again. A removal's has the `item` that it settled.
    """
    now = time.time()
    posts = [post._replace(event=_completed(post.event, now)) for post in posts]
    with desk.taking:
        with desk.store.read() as connection:
            known = _known(connection, posts)
        _judge(desk, list(_new(posts, known).values()))
        try:
            with desk.store.write() as connection:
                filing, new = _file(desk, connection, posts, known, now)
        except IntegrityError:  # another server has just stored one of these ids
            with desk.store.write() as connection:
                filing, new = _file(desk, connection, posts, known | _known(connection, posts), now)
        for stored_now in filing.receipts:
            desk.unstored.pop(stored_now, None)
    filing.announce()
    return [
        {"item": filing.settled[place]}
        if (key := _key(post)) is None
        else filing.receipts[key] | {"duplicate": place not in new}
        for place, post in enumerate(posts)
    ]


def _new(posts: Sequence[Post], known: _Receipts) -> dict[int, Post]:
    """The removals, and the first message with each unknown id, by place."""
    fresh: dict[_Key | int, int] = {}
    for place, post in enumerate(posts):
        if (key := _key(post)) not in known:
            fresh.setdefault(key or place, place)
    return {place: posts[place] for place in fresh.values()}


def _file(
    desk: Desk, connection: Connection, posts: Sequence[Post], known: _Receipts, now: float
) -> tuple["_Filing", dict[int, Post]]:
    filing, new = _Filing(desk, now, dict(known)), _new(posts, known)
    for chatting, run in groupby(new.items(), lambda pair: isinstance(pair[1].event, Message)):
        if chatting:
            filing.add_messages(connection, [(post, desk.unstored[_key(post)]) for _, post in run])
        else:
            filing.add_removals(connection, dict(run))
    return filing, new


def _judge(desk: Desk, posts: Sequence[Post]) -> None:
    """A message sent again after a failed write keeps its verdict. Judged twice, it would be a repeat."""
    for stale in list(desk.unstored)[:-_MOST_UNSTORED]:
        del desk.unstored[stale]
    unseen = [post for post in posts if _key(post) not in desk.unstored]
    events = [(desk.communities.channel(post.channel), post.event) for post in unseen]
    # A connector's messages are explained afterwards. See review.live.explaining.
    explain = any(post.source == "api" for post in unseen)
    judged = judge_chat(events, explain=explain, scored=None if explain or not unseen else unseen[0].scored)
    desk.unstored.update(zip(filter(None, map(_key, unseen)), judged, strict=True))


def _completed(event: Message | Removal, now: float) -> Message | Removal:
    when = now if event.time is None else event.time
    if isinstance(event, Removal):
        return replace(event, time=when)
    name, text = storable(event.id or uuid4().hex), storable(event.text)
    complete = (when, name, text) == (event.time, event.id, event.text)
    return event if complete else replace(event, time=when, id=name, text=text)


def _key(post: Post) -> _Key | None:
    return (post.channel, post.event.id) if isinstance(post.event, Message) else None


def _known(connection: Connection, posts: Sequence[Post]) -> _Receipts:
    keys, known = sorted(filter(None, map(_key, posts))), {}
    # A query tries each of its ids in each of its channels.
    for start in range(0, len(keys), _LOOKED_UP_AT_ONCE):
        channels, ids = zip(*keys[start : start + _LOOKED_UP_AT_ONCE], strict=True)
        for row in connection.execute(_NAMED, {"channels": list(set(channels)), "ids": ids}):
            receipt = {"id": row.external_id, "verdict": row.verdict, "item": row.item_id}
            known[row.channel, row.external_id] = receipt
    return known


class _Filing:
    """The writes of one batch, and what they changed."""

    def __init__(self, desk: Desk, now: float, receipts: _Receipts) -> None:
        self._desk, self._now, self.receipts = desk, now, receipts
        self.settled: dict[int, int | None] = {}
        self._changes = Changes()
        self._chat: list[tuple[str, Message, dict[str, Any]]] = []

    def add_messages(self, connection: Connection, run: list[tuple[Post, Judged]]) -> None:
        rows = [
            stored.as_row(post.channel, line.message, verdict, post.source, self._now)
            | {"regular": "regular" in line.roles}
            for post, (verdict, line, _) in run
        ]
        # A channel that follows a chat cannot be removed.
        add_channels(connection, (post.channel for post, _ in run if post.source == "api"))
        insert_many(connection, messages.insert(), rows)
        for (post, (verdict, line, _)), row in zip(run, rows, strict=True):
            receipt: dict[str, Any] = {"id": line.message.id, "verdict": row["verdict"], "item": None}
            self.receipts[post.channel, line.message.id] = receipt
            self._chat.append((post.channel, line.message, receipt))
            if verdict.flagged:
                flagged = stored.named(connection, post.channel, line.message.id)
                assert flagged
                receipt["item"], merged = items.file(connection, flagged, verdict)
                self._changes.items.add(receipt["item"])
                self._changes.merged |= dict.fromkeys(merged, (post.channel, receipt["item"]))
        if live := [(post.channel, one) for post, one in run if post.source != "api" and not post.history]:
            for hooks in self._desk.hooks:
                hooks.heard(connection, live, self._changes)

    def add_removals(self, connection: Connection, run: dict[int, Post]) -> None:
        for place, (channel, removal, source, *_) in run.items():
            assert isinstance(removal, Removal)
            hooked = self._desk.hooks if source != "api" else ()
            wanted = all(hooks.reported(connection, channel, removal) for hooks in hooked)
            changed = store_removal(self._desk, connection, channel, removal) if wanted else []
            self.settled[place] = changed[0] if changed else None
            self._changes.items.update(changed)

    def announce(self) -> None:
        events = self._desk.events
        for channel, message, receipt in self._chat:
            if receipt["item"] in self._changes.merged:
                receipt["item"] = self._changes.merged[receipt["item"]][1]
            if events.listeners:
                said = {"author": message.author, "account": message.account, "text": message.text}
                events.publish("message", channel, message=receipt | said | {"time": message.time})
        queue.announce_changes(self._desk, self._changes)
