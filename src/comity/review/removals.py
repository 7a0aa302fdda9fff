"""Storing what moderators did on the platform, as decisions."""

import math
import time
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from comity.chat.bots import decider
from comity.chat.penalties import IN_DANGER
from comity.chat.window import MOST_MESSAGES, WINDOW_SECONDS
from comity.message import Removal
from comity.review import decisions, queue
from comity.review.decisions import Decision
from comity.review.desk import Desk
from comity.review.items import new_item
from comity.review.live import outbox
from comity.rules.actions import LONGEST_TIMEOUT
from comity.store import messages as stored
from comity.store import schema
from comity.store.schema import items, messages

_TICK = 0.001
_BANS_SEARCHED = 5000
_ITEM = select(items).where(items.c.id == bindparam("item"))
_CHAT = select(messages).where(messages.c.channel == bindparam("channel"))
_NEWEST = _CHAT.order_by(messages.c.id.desc()).limit(MOST_MESSAGES)
_NEWEST_OWN = _NEWEST.where(messages.c.account == bindparam("account"))


def store_removal(desk: Desk, connection: Connection, channel: str, removal: Removal) -> list[int]:
    """Return the items that this changes, the removed message's first."""
    if removal.kind == "unban":
        return _reverse(desk, connection, channel, removal)
    if not (message := _subject(connection, channel, removal)):
        return []
    item = connection.execute(_ITEM, {"item": message.item_id}).first() if message.item_id else None
    # Someone in danger still needs a person, whatever became of the message.
    if item and (item.urgency >= IN_DANGER or _is_settled(connection, item, removal)):
        return [item.id]
    if item and item.size == 1:
        own = item.id
        _give_way(connection, own)
    else:
        own = new_item(connection, message, item.reason if item else "removed")
    decision = Decision(
        "remove" if removal.kind == "delete" else removal.kind,
        removal.moderator or "the platform",
        "bot" if decider(removal, message.time, _TICK) == "bot" else "platform",
        min(max(round(removal.seconds), 1), LONGEST_TIMEOUT) if removal.seconds else None,
    )
    decisions.record(desk, connection, own, decision)
    return [own, item.id] if item and item.id != own else [own]


def _is_settled(connection: Connection, item: Row[Any], removal: Removal) -> bool:
    """A moderator who goes further than an automatic decision did replaces it."""
    made = decisions.standing(connection, item.id)
    if not made or made.source != "automatic" or removal.kind == "delete":
        return item.state == "decided"
    return made.action == "ban" or (removal.seconds or math.inf) <= (made.seconds or 0)


def _give_way(connection: Connection, item_id: int) -> None:
    """An automatic decision that is replaced stays on record with what it sent, and nothing is lifted."""
    if made := decisions.standing(connection, item_id):
        replaced = schema.decisions.update().where(schema.decisions.c.id == made.id)
        connection.execute(replaced.values(undone=time.time()))
        connection.execute(items.update().where(items.c.id == item_id).values(state="pending"))
        outbox.supersede(connection, made.id)


def _subject(connection: Connection, channel: str, removal: Removal) -> Row[Any] | None:
    if removal.message_id is not None:
        return stored.named(connection, channel, removal.message_id)
    newest = _NEWEST if removal.author_id is None else _NEWEST_OWN
    with connection.execute(newest, {"channel": channel, "account": removal.author_id}) as rows:
        for row in rows:
            if removal.time is not None and row.time < removal.time - WINDOW_SECONDS:
                break
            if removal.is_about(stored.as_message(row)):
                return row
    return None


def _reverse(desk: Desk, connection: Connection, channel: str, unban: Removal) -> list[int]:
    """A lifted ban is no label either way. Its item stays out of the queue, with no standing decision."""
    made = schema.decisions
    bans = (
        select(messages, made.c.id.label("decision"))
        .join(made, made.c.item_id == messages.c.item_id)
        .where(made.c.channel == channel, queue.STANDING, made.c.action.in_(("ban", "timeout")))
        .where(made.c.source.in_(("platform", "bot")))
        .order_by(made.c.id.desc())
    )
    for row in connection.execute(bans.limit(_BANS_SEARCHED)).all():
        if unban.is_about(stored.as_message(row)):
            decisions.retract(desk, connection, row.decision, unban.moderator or "the platform")
            connection.execute(items.update().where(items.c.id == row.item_id).values(state="decided"))
            return [row.item_id]
    return []
