"""Putting actions in the outbox, in the transaction of the decision that asks for them."""

import time
from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, case, exists, select

from comity.errors import Conflict
from comity.review.decisions import Decision, Source, retract
from comity.review.desk import Desk
from comity.review.live.links import acting_link, came_from, link_of
from comity.review.live.targets import is_bulk, protection, targets
from comity.review.queue import STANDING
from comity.rules.actions import Action
from comity.store import audit
from comity.store.schema import decisions
from comity.store.schema_live import actions

State = Literal[
    "waiting",  # with a time in `sent` only if an earlier try may have gone through
    "sending",  # also after a crash or an unsure answer, until the platform has been asked
    "done",
    "unsure",  # perhaps done, and not sent again
    "covered",  # by an action at least as strong on the same account
    "failed",
    "stale",
    "cancelled",
    "spared",  # by a bulk action
    "protected",
    "skipped",  # since the platform has no such thing
    "theirs",  # taken on the platform
]
OPEN: tuple[State, ...] = ("waiting", "sending")
IN_EFFECT: tuple[State, ...] = ("done", "unsure", "covered")
RETRIABLE: tuple[State, ...] = ("unsure", "failed", "stale", "cancelled", "spared")
COMITY = "Comity"
PERHAPS = "An earlier try may have gone through."
_GONE = "The chat is no longer connected. Lift this on the platform."
_FOR_GOOD = {
    "delete": "A deleted message cannot be brought back.",
    "warn": "A warning cannot be taken back.",
}


def action_of(decision: Row[Any]) -> Action:
    return Action("delete" if decision.action == "remove" else decision.action, decision.seconds)


def decision_for(action: Action, actor: str, source: Source) -> Decision:
    ruling: Any = "remove" if action.kind == "delete" else action.kind
    return Decision(ruling, actor, source, action.seconds)


def carry_out(connection: Connection, decision: Row[Any], messages: Sequence[Row[Any]]) -> None:
    """A moderator's decision. One on several accounts is a bulk action."""
    link = link_of(connection, decision.channel)
    if link and link.acting and decision.action != "approve":
        bulk = is_bulk(messages)
        for own, spared in targets([row for row in messages if came_from(link, row)], bulk):
            add(connection, link, decision, own, spared, bulk=bulk)


def add(
    connection: Connection,
    link: Row[Any],
    decision: Row[Any],
    own: Sequence[Row[Any]],
    spared: str | None = None,
    **marks: Any,
) -> None:
    """Queue a decision's actions on one account's messages. A timeout or a ban clears them by itself."""
    kind, seconds = action_of(decision)
    rows = [{"kind": "delete", "message_id": row.id} for row in own if kind in ("delete", "warn")]
    rows += [{"kind": kind, "message_id": own[-1].id}] if kind != "delete" else []
    state = "protected" if protection(own) else "spared" if spared else "waiting"
    common = {"channel": link.channel, "target": link.target, "decision_id": decision.id, "seconds": seconds}
    common |= {
        "state": state,
        "note": spared and f"Spared: {spared.replace('_', ' ')}.",
        "created": time.time(),
    }
    connection.execute(actions.insert(), [common | marks | row for row in rows])


def cancel(connection: Connection, which: ColumnElement[bool], note: str) -> Sequence[Row[Any]]:
    """Lifts stay. What may have gone through at an earlier try is in doubt, so that undoing lifts it."""
    unsent = actions.c.sent.is_(None)
    waiting = actions.update().where(which, actions.c.state == "waiting", ~actions.c.lift)
    ended = waiting.values(
        state=case((unsent, "cancelled"), else_="unsure"),
        note=case((unsent, note), else_=PERHAPS),
        finished=time.time(),
    )
    return connection.execute(ended.returning(actions)).all()


def halt(
    desk: Desk, connection: Connection, channel: str, note: str = "Acting was switched off."
) -> list[int]:
    """Cancel a channel's actions. Return the items that go back to the queue."""
    return give_back(desk, connection, cancel(connection, actions.c.channel == channel, note))


def abandon(desk: Desk, connection: Connection, channel: str) -> list[int]:
    """As `halt`, where nothing can be sent any more."""
    note, ended = "The chat was disconnected.", actions.update().values(finished=time.time())
    still_open = ended.where(actions.c.channel == channel, actions.c.state.in_(OPEN))
    connection.execute(still_open.where(actions.c.state == "sending").values(state="unsure", note=note))
    connection.execute(still_open.where(actions.c.lift).values(state="cancelled", note=_GONE))
    return halt(desk, connection, channel, note)


def give_back(desk: Desk, connection: Connection, settled: Sequence[Row[Any]]) -> list[int]:
    """Undo each automatic decision that nothing has come of, and return its item to the queue."""
    ids = {row.decision_id for row in settled if row.automatic}
    hopeful = exists().where(actions.c.decision_id == decisions.c.id, actions.c.state.in_(OPEN + IN_EFFECT))
    futile = select(decisions.c.id).where(decisions.c.id.in_(ids), STANDING, ~hopeful)
    found = connection.scalars(futile).all() if ids else []
    return [retract(desk, connection, decision_id, COMITY).item_id for decision_id in found]


def take_back(connection: Connection, decision_id: int) -> None:
    its = (actions.c.decision_id == decision_id) & ~actions.c.void
    cancel(connection, its, "Undone before it was sent.")
    voided = connection.execute(actions.update().where(its).values(void=True).returning(actions)).all()
    for row in voided:
        if row.state in IN_EFFECT:
            reverse(connection, row)


def supersede(connection: Connection, decision_id: int) -> None:
    """A moderator has gone further on the platform. A void action that then goes through would be lifted."""
    its = actions.c.decision_id == decision_id
    cancel(connection, its, "Not sent: a moderator went further on the platform.")
    connection.execute(actions.update().where(its, actions.c.state != "sending").values(void=True))


def reverse(connection: Connection, row: Row[Any]) -> None:
    """Queue the end of an action that has been undone, or say why there can be none."""
    link = link_of(connection, row.channel)
    if row.kind in _FOR_GOOD:
        note = _FOR_GOOD[row.kind]
    elif has_run_out(row):
        note = "The timeout had already ended."
    elif not link or link.target != row.target:
        note = _GONE
    else:
        kept = "channel", "target", "decision_id", "message_id", "kind", "seconds", "handle"
        lift = {key: getattr(row, key) for key in kept}
        connection.execute(actions.insert().values(lift=True, state="waiting", created=time.time(), **lift))
        return
    connection.execute(actions.update().where(actions.c.id == row.id).values(note=note))


def has_run_out(row: Row[Any]) -> bool:
    return row.kind == "timeout" and row.seconds is not None and row.finished + row.seconds <= time.time()


def send_again(desk: Desk, channel: str, action_ids: Sequence[int], actor: str) -> int:
    """A moderator's word to send what was not sent, or perhaps not. Return how many that is."""
    with desk.store.write() as connection:
        link = acting_link(connection, channel)
        chosen = select(actions.c.id).where(actions.c.id.in_(action_ids), retriable(link))
        if not (found := connection.scalars(chosen).all()):
            raise Conflict("None of these actions can be sent again.")
        anew = {"state": "waiting", "note": None, "tries": 0, "created": time.time(), "finished": None}
        again = actions.update().where(actions.c.id.in_(found)).values(automatic=False, **anew)
        connection.execute(again.values(sent=case((actions.c.state == "unsure", actions.c.sent))))
        audit.record(connection, actor, "send again", channel, actions=len(found))
    return len(found)


def retriable(link: Row[Any]) -> ColumnElement[bool]:
    here = (actions.c.channel == link.channel) & (actions.c.target == link.target)
    return here & actions.c.state.in_(RETRIABLE) & ~actions.c.void
