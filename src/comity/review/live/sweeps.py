"""Clearing a phrase from the last minutes of chat, and catching it for a while.

Nobody reads each such message, so the decisions count as automatic and are no labels.
"""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, select

from comity.errors import Conflict, InputError, NotFound
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.overlay import undisguised
from comity.lexicon.terms import Term
from comity.message import Message
from comity.moderator import Moderator
from comity.review import decisions as deciding
from comity.review import queue
from comity.review.desk import Desk
from comity.review.events import Changes
from comity.review.live import batches, outbox
from comity.review.live.links import acting_link, came_from, link_of, needed_link
from comity.review.live.targets import targets
from comity.review.terms import MESSAGES_SEARCHED
from comity.rules.actions import Action
from comity.store import audit
from comity.store.schema import decisions, messages
from comity.store.schema_live import actions, sweeps
from comity.text.fold import Folder

_MOST_RUNNING = 20
_RUNNING = sweeps.c.until > bindparam("now", callable_=time.time)
# Built once, since every batch of chat asks for it.
_ALL_RUNNING = select(sweeps).where(_RUNNING)


@lru_cache(maxsize=2 * _MOST_RUNNING)
def _finder(moderator: Moderator, phrase: str) -> tuple[Folder, Lexicon]:
    return moderator.model.folder([Term(phrase)]), Lexicon([Term(phrase)])


def _holding(desk: Desk, channel: str, phrase: str, said: Sequence[Any]) -> list[Any]:
    """Those of some rows or messages whose text holds the phrase, in any disguise."""
    folder, lexicon = _finder(desk.communities.moderator(channel), phrase)
    found = lexicon.found_in(folder.fold_many([one.text for one in said]))
    return [one for one, holds in zip(said, found, strict=True) if holds]


def _search(desk: Desk, channel: str, written: str, back: float) -> tuple[str, list[Row[Any]], Sequence[Any]]:
    """The phrase as it is stored, the recent messages that hold it, and all that were searched."""
    recent = batches.undecided(channel).where(messages.c.time >= time.time() - back)
    newest = select(messages.c.id).where(messages.c.channel == channel).order_by(messages.c.id.desc())
    with desk.store.read() as connection:
        link = needed_link(connection, channel)
        floor = connection.scalar(newest.offset(MESSAGES_SEARCHED).limit(1)) or 0
        rows = connection.execute(recent.where(messages.c.id > floor)).all()
    phrase = Term(undisguised(written, desk.communities.moderator(channel).folder)).term
    return phrase, _holding(desk, channel, phrase, [row for row in rows if came_from(link, row)]), rows


def preview(desk: Desk, channel: str, written: str, back: float) -> dict[str, Any]:
    """:param back: how many seconds of chat to search."""
    phrase, found, searched = _search(desk, channel, written, back)
    listed = [target.as_json() for target in targets(found, bulk=True)]
    return {"phrase": phrase, "searched": len(searched), "targets": listed}


def start(
    desk: Desk, channel: str, written: str, back: float, catch: float, action: Action, actor: str
) -> int:
    """:param catch: for how many seconds to go on catching it."""
    now, changes = time.time(), Changes()
    outbox.decision_for(action, actor, "moderator")  # checks the length
    phrase, found, searched = _search(desk, channel, written, back)
    recent = batches.undecided(channel).where(messages.c.time >= now - back)
    with desk.store.write() as connection:
        link = acting_link(connection, channel)
        others = connection.scalars(
            select(sweeps.c.phrase).where(_RUNNING, sweeps.c.channel == channel)
        ).all()
        if phrase in others:
            raise Conflict("This phrase is being caught already. Stop that first.")
        if len(others) >= _MOST_RUNNING:
            raise InputError(f"A channel can catch {_MOST_RUNNING} phrases at once. Stop one first.")
        values = {"phrase": phrase, "action": action.kind, "seconds": action.seconds, "actor": actor}
        added = sweeps.insert().values(channel=channel, created=now, until=time.time() + catch, **values)
        sweep = connection.execute(added.returning(sweeps)).one()
        audit.record(connection, actor, "clear phrase", channel, term=phrase, taking=str(action), catch=catch)
        newer = connection.execute(recent.where(messages.c.id > (searched[-1].id if searched else 0))).all()
        ids = [row.id for row in (*found, *_holding(desk, channel, phrase, newer))]
        rows = connection.execute(recent.where(messages.c.id.in_(ids))).all()
        _apply(desk, connection, changes, link, sweep, rows)
    queue.announce_changes(desk, changes)
    return sweep.id


def catch(desk: Desk, connection: Connection, changes: Changes, chat: Sequence[tuple[str, Message]]) -> None:
    """Look for the running phrases in messages that a connector has just read."""
    for sweep in connection.execute(_ALL_RUNNING).all():
        own = [message for channel, message in chat if channel == sweep.channel]
        found = own and [message.id for message in _holding(desk, sweep.channel, sweep.phrase, own)]
        if found and (link := link_of(connection, sweep.channel)) and link.acting:
            named = batches.undecided(sweep.channel).where(messages.c.external_id.in_(found))
            _apply(desk, connection, changes, link, sweep, connection.execute(named).all())


def _apply(
    desk: Desk,
    connection: Connection,
    changes: Changes,
    link: Row[Any],
    sweep: Row[Any],
    rows: Sequence[Row[Any]],
) -> None:
    """The messages share one item and one decision, as far as they fit, so that one undo reaches all."""
    earlier = select(messages.c.account).join_from(actions, messages).where(actions.c.sweep_id == sweep.id)
    authors = {row.account for row in rows}
    caught = set(connection.scalars(earlier.where(messages.c.account.in_(authors))))
    reached = targets([row for row in rows if came_from(link, row)], True, caught)
    wanted = outbox.decision_for(Action(sweep.action, sweep.seconds), sweep.actor, "automatic")
    for some in batches.in_itemfuls([row for own, spared in reached if not spared for row in own]):
        decision = connection.execute(_decisions(sweep.id).limit(1)).first()
        if decision and batches.has_room(connection, decision, len(some)):
            batches.join(connection, changes, some, decision.item_id)
        else:
            decision = batches.settle(desk, connection, changes, some, wanted, "cleared")
        for own, _ in targets(some, bulk=False):
            outbox.add(connection, link, decision, own, bulk=True, sweep_id=sweep.id)


def _decisions(sweep_id: int) -> Select[Any]:
    """Those that stand, the newest first."""
    its = select(actions.c.decision_id).where(actions.c.sweep_id == sweep_id)
    return select(decisions).where(decisions.c.id.in_(its), queue.STANDING).order_by(decisions.c.id.desc())


def stop(desk: Desk, channel: str, sweep_id: int, actor: str, undo: bool = False) -> None:
    """Catch no more and send no more. With `undo`, also take back what was done."""
    this = (sweeps.c.id == sweep_id) & (sweeps.c.channel == channel)
    with desk.store.write() as connection:
        if not (phrase := connection.scalar(select(sweeps.c.phrase).where(this))):
            raise NotFound(f"There is no cleared phrase {sweep_id} in {channel}.")
        connection.execute(sweeps.update().where(this, _RUNNING).values(until=time.time()))
        outbox.cancel(connection, actions.c.sweep_id == sweep_id, "Stopped before it was sent.")
        audit.record(connection, actor, "stop clearing", channel, term=phrase)
        undone = connection.execute(_decisions(sweep_id)).all() if undo else []
        for decision in undone:
            deciding.retract(desk, connection, decision.id, actor)
    queue.announce(desk, [decision.item_id for decision in undone])


def stop_for(connection: Connection, decision_id: int) -> None:
    """Whoever undoes a phrase's decision does not want it caught any longer."""
    its = select(actions.c.sweep_id).where(actions.c.decision_id == decision_id)
    connection.execute(sweeps.update().where(sweeps.c.id.in_(its), _RUNNING).values(until=time.time()))
