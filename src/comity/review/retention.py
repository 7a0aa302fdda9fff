"""Deleting old chat, but for items with their context and the evidence for terms."""

import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, func, select

from comity.chat.window import WINDOW_SECONDS
from comity.review import queue
from comity.store import messages as stored
from comity.store.database import Store
from comity.store.schema import items, messages, term_examples
from comity.store.schema_annotation import annotations

# By this age, the chat after an item has all come.
_SETTLED_SECONDS = 2 * WINDOW_SECONDS
# What one transaction does, and the pause in which other writers get their turn.
_ITEMS, _MESSAGES, _PAUSE_SECONDS = 10, 500, 0.02


def expire(store: Store, keep: float, now: float, stopping: Callable[[], bool] = lambda: False) -> int:
    """Delete what is more than `keep` seconds old, and return how many messages that was."""
    due = select(messages.c.id).where(~messages.c.kept, messages.c.received < now - keep)
    with store.read() as connection:
        if not connection.scalar(due.limit(1)):
            return 0
    settled = select(items.c.id).where(~items.c.pinned, items.c.created < now - _SETTLED_SECONDS)
    deleting, total = messages.delete().where(messages.c.id.in_(_unneeded(due).limit(_MESSAGES))), 0
    while True:
        with store.write() as connection:
            pinning = connection.scalars(settled.limit(_ITEMS)).all()
            _pin(connection, pinning)
            deleted = 0 if len(pinning) == _ITEMS else connection.execute(deleting).rowcount
        total += deleted
        if (len(pinning) < _ITEMS and deleted < _MESSAGES) or stopping():
            return total
        time.sleep(_PAUSE_SECONDS)


def release(connection: Connection, item_ids: Collection[int]) -> None:
    """Let the context of items that are about to change expire, unless another item needs it."""
    around = {row.id: row.channel for row in _context(connection, item_ids) if row.kept}
    for message_id in around:
        connection.execute(messages.update().where(messages.c.id == message_id).values(kept=False))
    connection.execute(items.update().where(items.c.channel.in_(set(around.values()))).values(pinned=False))


def _pin(connection: Connection, item_ids: Collection[int]) -> None:
    around = {row.id for row in _context(connection, item_ids) if not row.kept}
    needed = messages.c.id.in_(around) | messages.c.item_id.in_(item_ids)
    connection.execute(messages.update().where(needed).values(kept=True))
    connection.execute(items.update().where(items.c.id.in_(item_ids)).values(pinned=True))


def _context(connection: Connection, item_ids: Collection[int]) -> Iterator[Row[Any]]:
    """That of the message which stands for each item, and of any other that has been annotated."""
    own = select(messages).where(messages.c.item_id.in_(item_ids))
    annotated = connection.execute(own.where(exists().where(annotations.c.message_id == messages.c.id))).all()
    for message in (*queue.shown_messages(connection, item_ids), *annotated):
        for rows in stored.context(connection, message).values():
            yield from rows


def _unneeded(due: Select[int]) -> Select[int]:
    """Whatever may be the context of an item that is not pinned yet waits until it is."""
    own = messages.alias()
    unpinned = own.c.item_id.in_(select(items.c.id).where(~items.c.pinned))
    first, last = func.min(own.c.time) - WINDOW_SECONDS, func.max(own.c.time) + WINDOW_SECONDS
    stretches = select(own.c.channel, first.label("first"), last.label("last")).where(unpinned)
    near = stretches.group_by(own.c.channel).cte().prefix_with("MATERIALIZED")
    return due.add_cte(near, nest_here=True).where(
        messages.c.item_id.is_(None),
        ~exists().where(term_examples.c.message_id == messages.c.id),
        messages.c.account.not_in(select(own.c.account).where(unpinned)),
        ~exists().where(
            near.c.channel == messages.c.channel, messages.c.time.between(near.c.first, near.c.last)
        ),
    )
