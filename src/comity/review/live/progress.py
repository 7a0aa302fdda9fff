"""How the live channels and their actions stand, as plain data."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from comity.errors import NotFound
from comity.review import queue
from comity.review.desk import Desk
from comity.review.live import alarm, outbox
from comity.review.live.links import came_from, link_of, needed_link
from comity.review.live.outbox import OPEN
from comity.review.live.targets import is_bulk, targets
from comity.review.live.thresholds import measured
from comity.rules.actions import REVIEW
from comity.rules.rules import Rule
from comity.store import messages as stored
from comity.store.schema import decisions, items, messages
from comity.store.schema_live import actions, connections, notices, sweeps

Json = dict[str, Any]
_SHOWN, _MOST_ACTIONS = 20, 2000
_DAY = 86_400


def list_live(desk: Desk) -> list[Json]:
    """`failed` counts the actions of the last minutes that were not carried out, or perhaps not."""
    lately = select(actions.c.channel, func.count()).where(
        actions.c.state.in_(("failed", "stale", "unsure")),
        ~actions.c.void,
        actions.c.finished > time.time() - 300,
    )
    with desk.store.read() as connection:
        links = connection.execute(select(connections).order_by(connections.c.channel)).all()
        busy = set(connection.scalars(select(actions.c.channel).where(actions.c.state.in_(OPEN)).distinct()))
        failed = {row.channel: row[1] for row in connection.execute(lately.group_by(actions.c.channel))}
        return [
            _summary(connection, link, link.channel in busy) | {"failed": failed.get(link.channel, 0)}
            for link in links
        ]


def _summary(connection: Connection, link: Row[Any], busy: bool = True) -> Json:
    shown = "channel", "platform", "target", "state", "note", "acting", "automatic", "spike", "alarm"
    held = select(func.count()).select_from(alarm.still_held(link.channel).subquery()) if link.alarm else None
    return {key: getattr(link, key) for key in shown} | {
        "held": 0 if held is None else connection.scalar(held),
        "progress": _progress(connection, link.channel) if busy else None,
    }


def _progress(connection: Connection, channel: str) -> Json | None:
    """What is left to send, and how much has been settled since the oldest of that was queued."""
    left = select(func.count(), func.min(actions.c.created)).where(actions.c.channel == channel)
    waiting, since = connection.execute(left.where(actions.c.state.in_(OPEN))).one()
    if not waiting:
        return None
    recent = left.where(actions.c.created > since - _DAY, actions.c.state != "theirs")
    return {"waiting": waiting, "settled": connection.scalar(recent.where(actions.c.finished >= since))}


def detail(desk: Desk, channel: str) -> Json:
    told = select(notices.c.time, notices.c.kind, notices.c.text).where(notices.c.channel == channel)
    told = told.order_by(notices.c.id.desc()).limit(_SHOWN)
    with desk.store.read() as connection:
        link = needed_link(connection, channel)
        today = (actions.c.channel == channel) & (actions.c.created > time.time() - _DAY)
        failed = select(actions.c.id).where(
            today, outbox.retriable(link), actions.c.state.in_(("failed", "stale"))
        )
        found = _summary(connection, link) | {
            "gaps": [row._asdict() for row in connection.execute(told.where(notices.c.kind == "gap"))],
            "notices": [row._asdict() for row in connection.execute(told.where(notices.c.kind != "gap"))],
            "phrases": _phrases(connection, channel),
            "decisions": _recent(connection, channel),
            "unsent": connection.scalars(failed.order_by(actions.c.id).limit(_MOST_ACTIONS)).all(),
        }
    return found | {"norms": _norms(desk, channel)}


def _phrases(connection: Connection, channel: str) -> list[Json]:
    """Those that run, or ran within the hour."""
    caught = select(func.count(messages.c.account.distinct())).join_from(actions, messages)
    caught = caught.where(actions.c.sweep_id == sweeps.c.id, ~actions.c.void)
    query = select(sweeps, caught.scalar_subquery().label("accounts")).where(sweeps.c.channel == channel)
    rows = connection.execute(query.where(sweeps.c.until > time.time() - 3600).order_by(sweeps.c.id.desc()))
    return [row._asdict() | {"left": max(row.until - time.time(), 0)} for row in rows]


def _recent(connection: Connection, channel: str) -> list[Json]:
    """The newest decisions that had actions, each with how many of those are in each state."""
    acted = select(actions.c.id).where(actions.c.decision_id == decisions.c.id).exists()
    newest = queue.SHOWN_DECISIONS.where(decisions.c.channel == channel, acted)
    rows = connection.execute(newest.order_by(decisions.c.id.desc()).limit(_SHOWN)).all()
    said = {row.item_id: row for row in queue.shown_messages(connection, [row.item_id for row in rows])}
    parts = actions.c.decision_id, actions.c.lift, actions.c.state, actions.c.note
    counted = select(*parts, func.count()).where(actions.c.decision_id.in_([row.id for row in rows]))
    states, notes = defaultdict[int, Counter[str]](Counter), defaultdict[int, set[str]](set)
    for decision, lift, state, note, count in connection.execute(counted.group_by(*parts)):
        states[decision][f"lift {state}" if lift else state] += count
        notes[decision].update([note] if note else [])
    return [
        queue.as_json(row)
        | {"undone": bool(row.undone), "message": stored.as_json(said[row.item_id])}
        | {"states": states[row.id], "notes": sorted(notes[row.id])}
        for row in rows
        if row.item_id in said
    ]


def _norms(desk: Desk, channel: str) -> list[Json]:
    """For each norm: its action, the actions of its signals, terms and patterns, and when its score acts."""
    rules, others = desk.communities.moderator(channel).rules, defaultdict[str, set[str]](set)
    for rule in (*rules.signals.values(), *rules.terms.values(), *rules.patterns.values()):
        others[rule.norm].update(
            str(one) for one in (rule.action, rule.offline_action) if one and one != REVIEW
        )
    return [
        {
            "norm": norm,
            "action": str((rules.norms.get(norm) or Rule.of(norm)).action),
            "on": norm in rules.norms,
            "others": sorted(others[norm]),
            "signals": [
                name for name, rule in rules.signals.items() if rule.norm == norm and name != "copies"
            ],
            "score": measured(desk.communities, channel, norm),
        }
        for norm in dict.fromkeys([*rules.norms, *others])
    ]


def of_item(desk: Desk, item_id: int) -> Json:
    """What a decision on an item would do on its platform, and what earlier ones did.

    `reach` is `none` for messages that no connector read, `watching` or `acting`.
    """
    query = (
        select(actions, messages.c.author)
        .join_from(actions, messages)
        .where(actions.c.decision_id.in_(select(decisions.c.id).where(decisions.c.item_id == item_id)))
    )
    with desk.store.read() as connection:
        if not (
            item := connection.execute(select(items).where(items.c.id == item_id, queue.IN_QUEUE)).first()
        ):
            raise NotFound(f"There is no item {item_id}.")
        link, said = link_of(connection, item.channel), queue.messages_of(connection, item_id)
        rows = connection.execute(query.order_by(actions.c.id.desc()).limit(_MOST_ACTIONS)).all()
    reached = [message for message in said if link and came_from(link, message)]
    return {
        "reach": "none" if not (link and reached) else "acting" if link.acting else "watching",
        "platform": link and link.platform,
        "alarm": bool(link and link.alarm),
        "targets": [target.as_json() for target in targets(reached, is_bulk(said))],
        "actions": _as_json(rows[::-1]),
    }


def _as_json(rows: Sequence[Row[Any]]) -> list[Json]:
    shown = "id", "author", "kind", "seconds", "lift", "automatic", "state", "note"
    return [
        {key: getattr(row, key) for key in shown}
        | {"retriable": row.state in outbox.RETRIABLE and not row.void}
        for row in rows
    ]
