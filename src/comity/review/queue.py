"""Reading the review queue."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, exists, func, select, true, tuple_

from comity.errors import NotFound
from comity.review.desk import Desk
from comity.review.events import Changes
from comity.store import messages as stored
from comity.store.schema import decisions, items, messages
from comity.store.schema_live import actions

STANDING = decisions.c.undone.is_(None)
IN_QUEUE = items.c.state != "merged"
_MESSAGES_SHOWN = 200
_FROM_PLATFORM = messages.c.source.not_in(("api", "feedback"))
#: Decisions, each with whether it is a moderator's on a platform's chat that asked nothing of the platform.
SHOWN_DECISIONS = select(
    decisions,
    and_(
        decisions.c.source == "moderator",
        decisions.c.action != "approve",
        ~exists().where(actions.c.decision_id == decisions.c.id),
        exists().where(messages.c.item_id == decisions.c.item_id, _FROM_PLATFORM),
    ).label("only_recorded"),
)
# Building a statement costs several times as much as running it, and busy chat needs these all the time.
_IDS: ColumnElement[Any] = bindparam("items", expanding=True)
_ITEMS = select(items).where(items.c.id.in_(_IDS))
_DECIDED = SHOWN_DECISIONS.where(decisions.c.item_id.in_(_IDS), STANDING)
_FIRST = func.coalesce(func.min(messages.c.id).filter(messages.c.flagged), func.min(messages.c.id))
_FIRSTS = select(_FIRST).where(messages.c.item_id.in_(_IDS)).group_by(messages.c.item_id)
_SHOWN = select(messages).where(messages.c.id.in_(_FIRSTS))
_MESSAGES = select(messages).where(messages.c.item_id == bindparam("item")).order_by(messages.c.id)


@dataclass(frozen=True)
class Filter:
    state: Literal["pending", "decided"] = "pending"
    channel: str | None = None
    norm: str | None = None
    reason: str | None = None
    search: str | None = None

    def conditions(self, is_sqlite: bool) -> Iterator[ColumnElement[bool]]:
        exact = {items.c.state: self.state, items.c.channel: self.channel, items.c.reason: self.reason}
        yield from (column == value for column, value in exact.items() if value is not None)
        if self.norm:
            yield items.c.norms.contains(f" {self.norm} ", autoescape=True)
        if self.search:
            # SQLite ignores case by itself, and lowering every text would take as long again.
            said, by = (
                (part.contains if is_sqlite else part.icontains)(self.search, autoescape=True)
                for part in (messages.c.text, messages.c.author)
            )
            # Written as a range, it lets the index pass over the messages that have no item.
            yield items.c.id.in_(select(messages.c.item_id).where(messages.c.item_id > 0, said | by))


def page(
    desk: Desk, wanted: Filter, limit: int = 50, after: tuple[float, int] | None = None
) -> dict[str, Any]:
    """Pending items, the most urgent first, or decided ones, the newest first.

    :param after: the urgency and the id of the last item of the page before.
    """
    order = (items.c.urgency, items.c.id) if wanted.state == "pending" else (items.c.id,)
    fitting = select(*order).where(*wanted.conditions(desk.store.is_sqlite))
    # A search reads every text, so the page and the count share its one pass.
    found = fitting.cte().prefix_with("MATERIALIZED") if wanted.search else fitting.subquery()
    query = select(found.c.id).order_by(*(column.desc() for column in found.c)).limit(limit)
    shown = (query.where(tuple_(*found.c) < after[-len(order) :]) if after else query).subquery()
    counted = select(func.count().label("total")).select_from(found).subquery()
    both = counted.outerjoin(shown, true()).outerjoin(items, items.c.id == shown.c.id)
    with desk.store.read() as connection:
        query = select(counted, items).select_from(both).order_by(*(column.desc() for column in order))
        rows = connection.execute(query).all()
        return {"items": _summaries(connection, [row for row in rows if row.id]), "total": rows[0].total}


def summaries(connection: Connection, item_ids: Iterable[int]) -> list[dict[str, Any]]:
    return _summaries(connection, connection.execute(_ITEMS, {"items": list(item_ids)}).all())


def announce(desk: Desk, item_ids: Iterable[int]) -> None:
    """Tell listeners how some items now stand."""
    if desk.events.listeners and (item_ids := list(item_ids)):
        with desk.store.read() as connection:
            found = summaries(connection, item_ids)
        for item in found:
            desk.events.publish("item", item["channel"], item=item)


def announce_changes(desk: Desk, changes: Changes) -> None:
    for item_id, (channel, into) in changes.merged.items():
        desk.events.publish("merged", channel, item=item_id, into=into)
    announce(desk, changes.items)


def detail(desk: Desk, item_id: int) -> dict[str, Any]:
    """An item with its messages, the chat around it, and its author's record."""
    with desk.store.read() as connection:
        if not (found := summaries(connection, [item_id])):
            raise NotFound(f"There is no item {item_id}.")
        own = messages_of(connection, item_id, _MESSAGES_SHOWN)
        (shown,) = shown_messages(connection, [item_id])
        rules = desk.communities.moderator(shown.channel).rules
        strikes = strikes_of(connection, shown, rules.lapse)
        context = stored.context(connection, shown)
    return found[0] | {
        "messages": list(map(stored.as_json, own)),
        "context": {part: list(map(stored.as_json, rows)) for part, rows in context.items()},
        "strikes": strikes,
        "next_penalty": rules.step(strikes + 1)._asdict(),
    }


def messages_of(connection: Connection, item_id: int, limit: int | None = None) -> list[Row[Any]]:
    return list(connection.execute(_MESSAGES if limit is None else _MESSAGES.limit(limit), {"item": item_id}))


def shown_messages(connection: Connection, item_ids: Iterable[int]) -> list[Row[Any]]:
    """The message that stands for each item: its first flagged one, or else its first."""
    return list(connection.execute(_SHOWN, {"items": list(item_ids)}))


def as_json(decision: Row[Any]) -> dict[str, Any]:
    """:param decision: a row of `SHOWN_DECISIONS`."""
    keys = "id", "action", "seconds", "actor", "source", "created", "only_recorded"
    return {key: getattr(decision, key) for key in keys} | {"item": decision.item_id}


def _summaries(connection: Connection, rows: Iterable[Row[Any]]) -> list[dict[str, Any]]:
    ids = [row.id for row in rows]
    shown = {row.item_id: row for row in shown_messages(connection, ids)}
    standing = connection.execute(_DECIDED, {"items": ids})
    decided = {row.item_id: as_json(row) for row in standing}
    return [
        {
            key: getattr(row, key)
            for key in ("id", "channel", "created", "state", "urgency", "reason", "wave", "size")
        }
        | {
            "norms": row.norms.split(),
            "message": stored.as_json(shown[row.id]),
            "decision": decided.get(row.id),
        }
        for row in rows
        if row.id in shown
    ]


def strikes_of(connection: Connection, message: Row[Any], lapse: float) -> int:
    """The author's offences that a decision has upheld and that have not lapsed."""
    query = (
        select(func.count(decisions.c.id.distinct()))
        .join_from(messages, decisions, decisions.c.item_id == messages.c.item_id)
        .where(messages.c.account == message.account, messages.c.channel == message.channel, STANDING)
        .where(decisions.c.action != "approve", decisions.c.source != "feedback")
        .where(decisions.c.created > time.time() - lapse)
    )
    return connection.execute(query).scalar_one()
