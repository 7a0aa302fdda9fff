"""Which event an annotator gets, what they may see of it, and keeping their labels.

An event has the id of the item in which its message was first labelled, wherever that message goes later.
"""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, exists, func, select

from comity.errors import Conflict, InputError, NotFound
from comity.review import queue
from comity.review.channels import MOST_STATEMENTS
from comity.review.desk import Desk
from comity.review.items import ANNOTATED
from comity.rules.norms import GROUPS, check_norm
from comity.store import messages as stored
from comity.store.schema import channels, decisions, items, messages
from comity.store.schema_annotation import annotations
from comity.training.chat.events import NON_IDENTIFIABLE

STAGES, DONE = (1, 2, 3), 4
ANNOTATORS = 3
# The paper's 15, in which a threat is harassment.
NORMS = tuple(norm for norms in GROUPS.values() for norm in norms if norm != "threat")
LABELLED = annotations.c.norms.is_not(None)
REMOVAL = queue.STANDING & (decisions.c.action != "approve")
# Each label's event, and the item that holds its message now.
_HELD = select(annotations.c.item_id, messages.c.item_id.label("holder")).join(messages).subquery()


def next_event(desk: Desk, annotator: str, channel: str) -> dict[str, Any] | None:
    """The one that they are in the middle of. Then removed ones, and first those that others have begun."""
    own = annotations.c.annotator == annotator
    finished = select(annotations.c.item_id).where(own, ~LABELLED | (annotations.c.stage == STAGES[-1]))
    begun = select(annotations.c.item_id).where(annotations.c.stage == 1, LABELLED)
    wanting = begun.group_by(annotations.c.item_id).having(func.count() < ANNOTATORS)
    # A site's feedback has no chat and no video.
    events = select(items.c.id).where(items.c.reason != "feedback", items.c.id.not_in(finished))
    events = events.where(ANNOTATED | (queue.IN_QUEUE & ~exists().where(_HELD.c.holder == items.c.id)))
    events = (events.where(items.c.channel == channel) if channel else events).order_by(items.c.id.desc())
    holder = select(_HELD.c.holder).where(_HELD.c.item_id == items.c.id).correlate(items).limit(1)
    decided = decisions.c.item_id == func.coalesce(holder.scalar_subquery(), items.c.id)
    removed = events.where(exists().where(decided, REMOVAL).correlate(items))
    choices = [events.where(items.c.id.in_(begun.where(own)))] + [
        pool.where(fits)
        for pool in (removed, events)
        for fits in (items.c.id.in_(wanting), items.c.id.not_in(begun))
    ]
    with desk.store.read() as connection:
        item_id = next(filter(None, (connection.scalar(choice.limit(1)) for choice in choices)), None)
        return _view(connection, item_id, annotator) if item_id else None


def event(desk: Desk, item_id: int, annotator: str) -> dict[str, Any]:
    with desk.store.read() as connection:
        return _view(connection, _event_of(connection, item_id), annotator)


def label(
    desk: Desk,
    item_id: int,
    annotator: str,
    stage: int,
    norms: Sequence[str] | None,
    target: str | None = None,
    knowledge: Sequence[str] = (),
) -> dict[str, Any]:
    """Labels are final, since the next stage shows more. With no `norms`, the annotator leaves the event."""
    if norms is not None:
        norms = sorted({check_norm(norm, (*NORMS, NON_IDENTIFIABLE)) for norm in norms})
        if not norms or (NON_IDENTIFIABLE in norms and len(norms) > 1):
            raise InputError(f"Choose one or more norms, or {NON_IDENTIFIABLE} alone.")
    if target and "harassment" not in (norms or ()):
        raise InputError("Only harassment has a target.")
    target = target or (NON_IDENTIFIABLE if "harassment" in (norms or ()) else None)
    with desk.store.write() as connection:
        item_id = _event_of(connection, item_id)
        given = _labels(connection, item_id)
        message = _subject(connection, item_id, given)
        if (due := stage_of(given, annotator)) != stage:
            raise Conflict(
                "You have finished this event." if due == DONE else f"You are at stage {due} of this event."
            )
        values = {"norms": norms, "target": target, "knowledge": list(knowledge)}
        connection.execute(
            annotations.insert().values(row_of(item_id, message.id, annotator, stage) | values)
        )
        return _view(connection, item_id, annotator)


def row_of(item_id: int, message_id: int, annotator: str, stage: int) -> dict[str, Any]:
    return {
        "item_id": item_id,
        "message_id": message_id,
        "annotator": annotator,
        "stage": stage,
        "created": time.time(),
    }


def stage_of(given: Sequence[Row[Any]], annotator: str) -> int:
    own = [row for row in given if row.annotator == annotator]
    return DONE if any(row.norms is None for row in own) else len(own) + 1


def adopt(desk: Desk, item_id: int, statement: str, actor: str) -> None:
    """Add a statement that was given for an event to those of its channel."""
    shown = event(desk, item_id, actor)
    if not any(statement in one["knowledge"] for one in shown["labels"]):
        raise NotFound("No label of this event that you can see has this statement.")
    with desk.changing(actor, "change channel", shown["channel"], changed=["knowledge"]) as connection:
        named = channels.c.name == shown["channel"]
        known = connection.execute(select(channels.c.knowledge).where(named)).scalar_one()
        if len(more := list(dict.fromkeys([*known, statement]))) > MOST_STATEMENTS:
            raise InputError(f"The channel has its limit of {MOST_STATEMENTS} statements. Remove one first.")
        connection.execute(channels.update().where(named).values(knowledge=more))


def removal_of(connection: Connection, message: Row[Any]) -> Row[Any] | None:
    made = select(decisions).where(decisions.c.item_id == message.item_id, REMOVAL)
    return connection.execute(made).first()


def _event_of(connection: Connection, item_id: int) -> int:
    """An item with no labels of its own stands for the first event whose message it has taken in."""
    events = select(_HELD.c.item_id).where(_HELD.c.holder == item_id).order_by(_HELD.c.item_id)
    return item_id if _labels(connection, item_id) else connection.scalar(events.limit(1)) or item_id


def _labels(connection: Connection, item_id: int) -> Sequence[Row[Any]]:
    query = select(annotations).where(annotations.c.item_id == item_id)
    return connection.execute(query.order_by(annotations.c.id)).all()


def _subject(connection: Connection, item_id: int, given: Sequence[Row[Any]]) -> Row[Any]:
    """Of a wave, everyone labels the message that the first annotator saw."""
    if given:
        return connection.execute(select(messages).where(messages.c.id == given[0].message_id)).one()
    found = next(iter(queue.shown_messages(connection, [item_id])), None)
    if not found or found.source == "feedback":
        raise NotFound(f"There is no event {item_id}.")
    return found


def _view(connection: Connection, item_id: int, annotator: str) -> dict[str, Any]:
    """It holds no verdict, which would sway the annotator, and others' labels only at the end."""
    given = _labels(connection, item_id)
    message, stage = _subject(connection, item_id, given), stage_of(given, annotator)
    seen = (row for row in given if row.norms is not None and (stage == DONE or row.annotator == annotator))
    keys = "annotator", "stage", "norms", "target", "knowledge"
    view = {
        "id": item_id,
        "stage": stage,
        "removed": removal_of(connection, message) is not None,
        "text": message.text,
        "labels": [{key: getattr(row, key) for key in keys} for row in seen],
    }
    if stage == 1:
        return view
    chat = {part: list(map(said, rows)) for part, rows in stored.context(connection, message).items()}
    known = connection.scalar(select(channels.c.knowledge).where(channels.c.name == message.channel))
    return view | chat | {"channel": message.channel, "message": said(message), "known": known}


def said(message: Row[Any]) -> dict[str, Any]:
    return {
        "author": message.author,
        "text": message.text,
        "time": message.time,
        "roles": message.roles or [],
    }
