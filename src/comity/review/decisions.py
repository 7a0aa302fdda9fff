"""Deciding items, and taking decisions back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, Row, bindparam, select

from comity.errors import Conflict, InputError, NotFound
from comity.review import queue
from comity.review.desk import Desk
from comity.review.items import joined, new_item
from comity.rules.actions import LONGEST_TIMEOUT
from comity.rules.norms import check_norm
from comity.store import audit
from comity.store import messages as stored
from comity.store.schema import decisions, items

Ruling = Literal["approve", "remove", "warn", "timeout", "ban"]
# moderator: here, in the console or by the API. platform and bot: a person or a bot on the platform.
# feedback: a site's suggested score. automatic: Comity itself, which is never a label.
Source = Literal["moderator", "platform", "bot", "feedback", "automatic"]
BY_PEOPLE: tuple[Source, ...] = ("moderator", "platform", "feedback")
_CLAIM = (
    items.update()
    .where(items.c.id == bindparam("item"), items.c.state == "pending")
    .values(state="decided")
    .returning(items.c.channel)
)
_ADD = decisions.insert().returning(decisions)
_STANDING = select(decisions).where(decisions.c.item_id == bindparam("item"), queue.STANDING)


@dataclass(frozen=True)
class Decision:
    action: Ruling
    actor: str
    source: Source = "moderator"
    seconds: int | None = None
    scores: dict[str, float] | None = None

    def __post_init__(self) -> None:
        if self.source == "moderator" and (self.action == "timeout") != (self.seconds is not None):
            raise InputError("A timeout needs seconds, and no other action takes them.")
        if self.seconds is not None and not 1 <= self.seconds <= LONGEST_TIMEOUT:
            raise InputError(f"A timeout lasts from 1 to {LONGEST_TIMEOUT:,} seconds.")


def decide(desk: Desk, item_id: int, decision: Decision) -> dict[str, Any]:
    """Of two moderators who decide one item, the second gets a `Conflict`."""
    with desk.store.write() as connection:
        made, _ = record(desk, connection, item_id, decision)
        row = connection.execute(queue.SHOWN_DECISIONS.where(decisions.c.id == made.id)).one()
    desk.rulings.apply([item_id])
    queue.announce(desk, [item_id])
    return queue.as_json(row)


def record(
    desk: Desk, connection: Connection, item_id: int, decision: Decision
) -> tuple[Row[Any], list[Row[Any]]]:
    """The part of `decide` that is stored: the decision's row, and the item's messages."""
    if (channel := connection.scalar(_CLAIM, {"item": item_id})) is None:
        if other := standing(connection, item_id):
            raise Conflict(f"{other.actor} has already decided this item: {other.action}.")
        if connection.scalar(select(items.c.id).where(items.c.id == item_id, queue.IN_QUEUE)):
            raise Conflict("This item was closed when its ban was lifted on the platform.")
        raise NotFound(f"There is no item {item_id}. It may have been merged into a wave.")
    values = {"item_id": item_id, "channel": channel, "created": time.time(), **vars(decision)}
    row, subjects = connection.execute(_ADD, values).one(), queue.messages_of(connection, item_id)
    if decision.source in ("moderator", "automatic"):
        audit.record(
            connection, decision.actor, decision.action, channel, item=item_id, seconds=decision.seconds
        )
    for hooks in desk.hooks:
        hooks.decided(connection, row, subjects)
    return row, subjects


def standing(connection: Connection, item_id: int) -> Row[Any] | None:
    return connection.execute(_STANDING, {"item": item_id}).first()


def undo(desk: Desk, decision_id: int, actor: str) -> None:
    """The item is pending again, and the decision counts neither as a strike nor as a label."""
    with desk.store.write() as connection:
        row = retract(desk, connection, decision_id, actor)
    desk.rulings.apply([row.item_id])
    queue.announce(desk, [row.item_id])


def retract(desk: Desk, connection: Connection, decision_id: int, actor: str) -> Row[Any]:
    """The part of `undo` that is stored."""
    claim = decisions.update().where(decisions.c.id == decision_id, queue.STANDING).values(undone=time.time())
    if not (row := connection.execute(claim.returning(decisions)).first()):
        if connection.scalar(select(decisions.c.id).where(decisions.c.id == decision_id)):
            raise Conflict("This decision has already been undone.")
        raise NotFound(f"There is no decision {decision_id}.")
    connection.execute(items.update().where(items.c.id == row.item_id).values(state="pending"))
    audit.record(connection, actor, f"undo {row.action}", row.channel, item=row.item_id)
    for hooks in desk.hooks:
        hooks.undone(connection, row, actor)
    return row


def relabel(desk: Desk, item_id: int, norms: Sequence[str], actor: str) -> None:
    """Say which norms an item really breaks."""
    for norm in norms:
        check_norm(norm, desk.communities.norms)
    with desk.store.write() as connection:
        named = items.update().where(items.c.id == item_id, queue.IN_QUEUE)
        changed = named.values(norms=joined(norms), relabelled=True)
        if (channel := connection.scalar(changed.returning(items.c.channel))) is None:
            raise NotFound(f"There is no item {item_id}.")
        audit.record(connection, actor, "relabel", channel, item=item_id, norms=list(norms))
    queue.announce(desk, [item_id])


def report(desk: Desk, channel: str, message_id: str, actor: str) -> int:
    """Put a message that was not flagged in the queue. Return its item, which it may have had already."""
    with desk.store.write() as connection:
        if not (message := stored.named(connection, channel, message_id)):
            raise NotFound("There is no such message in this channel. It may have expired.")
        if message.item_id:
            return message.item_id
        item_id = new_item(connection, message, "reported")
        audit.record(connection, actor, "report", channel, item=item_id)
    queue.announce(desk, [item_id])
    return item_id
