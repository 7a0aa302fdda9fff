"""Deciding on messages wherever in the queue they are."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from comity.review import decisions, items
from comity.review.decisions import Decision
from comity.review.desk import Desk
from comity.review.events import Changes
from comity.review.queue import IN_QUEUE
from comity.store import schema
from comity.store.schema import messages

_ITEM = schema.items.c


def undecided(channel: str) -> Select[Any]:
    """A channel's messages that are in no item or in a pending one, the oldest first."""
    query = select(messages).outerjoin(schema.items).where(messages.c.channel == channel)
    return query.where(_ITEM.id.is_(None) | (_ITEM.state == "pending")).order_by(messages.c.id)


def in_itemfuls(chosen: Sequence[Row[Any]]) -> Iterator[Sequence[Row[Any]]]:
    return (chosen[at : at + items.MOST_IN_AN_ITEM] for at in range(0, len(chosen), items.MOST_IN_AN_ITEM))


def settle(
    desk: Desk,
    connection: Connection,
    changes: Changes,
    chosen: Sequence[Row[Any]],
    decision: Decision,
    reason: str | None = None,
) -> Row[Any]:
    """Decide on these messages and on no other: unless they make up an item, they leave theirs for a new one.

    :param reason: the item's, where it is not that of the first message's.
    """
    first = connection.execute(select(schema.items).where(_ITEM.id == chosen[0].item_id)).first()
    if first and not reason and [row.item_id for row in chosen] == [first.id] * first.size:
        item_id = first.id
    else:
        norms = [norm for row in chosen for norm in row.verdict["violations"]]
        reason = reason or (first and first.reason) or "implicit"
        item_id = items.new_item(connection, chosen[0], reason, norms)
        join(connection, changes, chosen, item_id)
    changes.items.add(item_id)
    return decisions.record(desk, connection, item_id, decision)[0]


def join(connection: Connection, changes: Changes, chosen: Sequence[Row[Any]], item_id: int) -> None:
    """Move messages to an item, and note which items change and which are merged into it."""
    left = {row.item_id for row in chosen if row.item_id}
    items.move(connection, chosen, item_id)
    remaining = set(connection.scalars(select(_ITEM.id).where(_ITEM.id.in_(left), IN_QUEUE)))
    changes.items.update(remaining, [item_id])
    changes.merged |= dict.fromkeys(left - remaining, (chosen[0].channel, item_id))


def has_room(connection: Connection, decision: Row[Any], more: int) -> bool:
    size = connection.scalar(select(_ITEM.size).where(_ITEM.id == decision.item_id)) or 0
    return size + more <= items.MOST_IN_AN_ITEM
