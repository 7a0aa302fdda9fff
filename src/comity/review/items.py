"""Filing messages as items of the queue."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, and_, bindparam, exists, func, select

from comity.chat.penalties import IN_DANGER
from comity.chat.verdict import ChatVerdict
from comity.store.schema import decisions, items, messages
from comity.store.schema_annotation import annotations

# A wave's item shows and acts on this many messages. Further ones start another.
MOST_IN_AN_ITEM = 1000
ANNOTATED = exists().where(annotations.c.item_id == items.c.id)
# An item that someone has worked on is not merged into a wave.
_UNTOUCHED = and_(
    items.c.state == "pending",
    ~items.c.relabelled,
    ~exists().where(decisions.c.item_id == items.c.id),
    ~ANNOTATED,
)
_ADD = items.insert().returning(items.c.id)
_PUT = messages.update().where(messages.c.id == bindparam("message"))


def joined(norms: Iterable[str]) -> str:
    return f" {' '.join(dict.fromkeys(norms))} "


def new_item(
    connection: Connection,
    message: Row[Any],
    reason: str,
    norms: Iterable[str] | None = None,
    wave: str | None = None,
) -> int:
    """A pending item for a message alone. If it was one of several in an item, it leaves them."""
    verdict = message.verdict
    item_id = connection.execute(
        _ADD,
        {
            "channel": message.channel,
            "created": time.time(),
            "state": "pending",
            "urgency": verdict.get("urgency") or verdict.get("risk", 0),
            "norms": joined(verdict["violations"] if norms is None else norms),
            "reason": reason,
            "wave": wave,
        },
    ).scalar_one()
    if message.item_id:
        move(connection, [message], item_id)
    else:
        connection.execute(_PUT, {"message": message.id, "item_id": item_id})
    return item_id


def file(connection: Connection, message: Row[Any], verdict: ChatVerdict) -> tuple[int, list[int]]:
    """The item that a flagged message now belongs to, and those that were merged into it."""
    watched = all(cause.kind == "watch" for cause in verdict.causes)
    reason = "watched" if watched else verdict.reason or "implicit"
    # Someone in danger must not be lost in a crowd.
    if not verdict.wave or verdict.urgency >= IN_DANGER:
        return new_item(connection, message, reason), []
    of_wave = select(items).where(items.c.wave == verdict.wave.id, items.c.channel == message.channel)
    item = connection.execute(of_wave.order_by(items.c.id.desc()).limit(1)).first()
    if item and item.state == "pending" and item.size < MOST_IN_AN_ITEM:
        move(connection, [message], item.id)
        norms = item.norms if item.relabelled else joined([*item.norms.split(), *verdict.violations])
        changed = items.update().where(items.c.id == item.id)
        connection.execute(changed.values(norms=norms, urgency=max(item.urgency, verdict.urgency)))
        return item.id, []
    item_id = new_item(connection, message, reason, wave=verdict.wave.id)
    if item:
        return item_id, []
    earlier = (
        select(messages)
        .outerjoin(items)
        .where(messages.c.channel == message.channel)
        .where(
            messages.c.external_id.in_([other.id for other in verdict.wave.earlier[-MOST_IN_AN_ITEM + 1 :]])
        )
        .where(items.c.id.is_(None) | (_UNTOUCHED & (items.c.urgency < IN_DANGER)))
    )
    return item_id, move(connection, connection.execute(earlier).all(), item_id)


def move(connection: Connection, moving: Sequence[Row[Any]], item_id: int) -> list[int]:
    """Put messages in an item. Return the items that this leaves empty, which leave the queue."""
    connection.execute(
        messages.update().where(messages.c.id.in_([m.id for m in moving])).values(item_id=item_id)
    )
    left = {message.item_id for message in moving if message.item_id}
    if left:
        _inherit(connection, item_id, left)
    return recount(connection, {item_id, *left})


def _inherit(connection: Connection, item_id: int, left: set[int]) -> None:
    """Take over emptied items' norms, urgency and undone decisions, on which lifts may wait.

    The norms that a moderator chose for any of the messages outrank Comity's.
    """
    emptied = ~exists().where(messages.c.item_id == items.c.id)
    query = select(items, emptied.label("emptied")).where(items.c.id.in_([item_id, *left]))
    parts = connection.execute(query.order_by(items.c.id != item_id, items.c.id)).all()
    whole = [part for part in parts if part.emptied or part.id == item_id]
    chosen = [part for part in parts if part.relabelled]
    inherited = {
        "norms": joined(norm for part in chosen or whole for norm in part.norms.split()),
        "relabelled": bool(chosen),
        "urgency": max(part.urgency for part in whole),
    }
    connection.execute(items.update().where(items.c.id == item_id).values(inherited))
    undone = decisions.c.item_id.in_([part.id for part in whole]), decisions.c.undone.is_not(None)
    connection.execute(decisions.update().where(*undone).values(item_id=item_id))


def recount(connection: Connection, item_ids: Iterable[int]) -> list[int]:
    """Set some items' sizes anew. Return those that have no message left, which leave the queue."""
    size = select(func.count()).where(messages.c.item_id == items.c.id).scalar_subquery()
    counted = items.update().where(items.c.id.in_(list(item_ids))).values(size=size, pinned=False)
    empty = [
        row.id for row in connection.execute(counted.returning(items.c.id, items.c.size)) if not row.size
    ]
    if empty:
        connection.execute(items.update().where(items.c.id.in_(empty)).values(state="merged", wave=None))
        drop_merged(connection)
    return empty


def drop_merged(connection: Connection) -> None:
    """An emptied item's row stays for as long as it has annotations, since its id is that of their event."""
    connection.execute(items.delete().where(items.c.state == "merged", ~ANNOTATED))
