"""Taking actions out of the outbox, and storing what became of them. Only a channel's owner does this."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, select

from comity.review import queue
from comity.review.desk import Desk
from comity.review.live import accounts, outbox
from comity.review.live.links import link_of, set_link
from comity.review.live.outbox import OPEN, State
from comity.review.live.targets import protection
from comity.review.orders import Ban, Delete, Lift, Order, Timeout, Warn
from comity.store import audit
from comity.store.schema import decisions, items, messages
from comity.store.schema_live import actions, connections

# An action is dropped when neither it nor any other of its channel has gone through for this long.
STALE_SECONDS, STALE_AUTOMATIC_SECONDS = 600.0, 120.0
_MOST_TRIES = 30
# How many actions one transaction may settle without sending any.
_AT_ONCE = 50
_WITH_WORK = select(connections.c.channel).where(
    connections.c.owner == bindparam("server"),
    connections.c.channel.in_(select(actions.c.channel).where(actions.c.state.in_(OPEN))),
)


class Job(NamedTuple):
    """
    :param doubt: whether it was sent at `action.sent` already, with no sure answer.
    :param perhaps_sent: when an earlier try may have gone through.
    """

    action: Row[Any]
    platform: str
    order: Order
    doubt: bool
    perhaps_sent: float | None


class Outcome(NamedTuple):
    """
    :param state: `waiting` to have it sent again, after `pause` seconds at least.
    :param perhaps: whether it may have gone through all the same.
    """

    state: State
    note: str | None = None
    handle: str | None = None
    pause: float = 0
    perhaps: bool = False


def channels_with_work(desk: Desk, server: str) -> Sequence[str]:
    with desk.store.read() as connection:
        return connection.scalars(_WITH_WORK, {"server": server}).all()


def claim(desk: Desk, channel: str, server: str) -> Job | None:
    """The channel's next action, stored as being sent. Lifts go first, and bulk actions after others."""
    order = actions.c.state != "sending", ~actions.c.lift, actions.c.tries, actions.c.bulk, actions.c.id
    pending = select(actions).where(actions.c.channel == channel, actions.c.state.in_(OPEN)).order_by(*order)
    with desk.store.write() as connection:
        if not (link := link_of(connection, channel)) or link.owner != server:
            return None
        given_back, job = [] if link.acting else outbox.halt(desk, connection, channel), None
        for row in _stale(connection, link):
            note = f"Dropped, since it could not be sent in time. {row.note or ''}".strip()
            given_back += _close(desk, connection, row, "stale", note)
        for row in connection.execute(pending.limit(_AT_ONCE)).all():
            message = connection.execute(select(messages).where(messages.c.id == row.message_id)).one()
            if row.state == "sending" or not (needless := _needless(connection, link, row, message)):
                job = _job(connection, link, row, message)
                break
            settled = _set(connection, row, **{"finished": time.time()} | needless)
            given_back += outbox.give_back(desk, connection, [settled])
    queue.announce(desk, given_back)
    return job


def _stale(connection: Connection, link: Row[Any]) -> Sequence[Row[Any]]:
    """A ban does not end by itself, so it is never too late to lift one."""
    now, found = time.time(), list[Row[Any]]()
    waiting = select(actions).where(actions.c.channel == link.channel, actions.c.state == "waiting")
    for automatic, seconds in ((True, STALE_AUTOMATIC_SECONDS), (False, STALE_SECONDS)):
        if link.progress < now - seconds:
            old = waiting.where(actions.c.created < now - seconds, actions.c.automatic == automatic)
            found += connection.execute(old.where(~actions.c.lift | (actions.c.kind != "ban")))
    return found


def _job(connection: Connection, link: Row[Any], row: Row[Any], message: Row[Any]) -> Job:
    order = _order(connection, row, message)
    if row.state == "sending":
        return Job(row, link.platform, order, True, None)
    claimed = _set(connection, row, state="sending", sent=time.time(), tries=row.tries + 1)
    return Job(claimed, link.platform, order, False, row.sent)


def _needless(connection: Connection, link: Row[Any], row: Row[Any], message: Row[Any]) -> dict[str, Any]:
    newest = accounts.newest_message(connection, link, message.account) or message
    if row.lift:
        if accounts.is_upheld(accounts.record_of(connection, link, message.account), row, newest):
            return {"state": "cancelled", "note": "Not lifted: another decision on this account stands."}
        return {}
    # A message in a partner's chat has the roles that its author has there.
    if protection([newest]) and "shared_chat" not in newest.roles:
        return {"state": "protected", "note": "Spared: the author now helps to run the channel."}
    if row.kind == "delete":
        return {}
    if row.kind == "warn" and link.platform == "youtube":
        return {"state": "skipped", "note": "YouTube has no warnings, so the message is only deleted."}
    if not message.author_id:
        return {"state": "failed", "note": "The platform gave no id for this author."}
    if other := accounts.cover(accounts.record_of(connection, link, message.account), row, message):
        note = f"Not sent: the account already had a {'warning' if other.kind == 'warn' else other.kind}."
        return {"state": "covered", "note": note, "finished": other.finished, "handle": other.handle}
    return {}


def _order(connection: Connection, row: Row[Any], message: Row[Any]) -> Order:
    if row.lift:
        return Lift(message.author_id, row.handle)
    if row.kind == "delete":
        return Delete(message.external_id)
    norms = connection.scalar(select(items.c.norms).where(items.c.id == message.item_id)) or ""
    named = ", ".join(norm.replace("_", " ") for norm in norms.split())
    reason = f"Against the chat's rules{named and ': '}{named}"[:500]
    if row.kind == "timeout":
        return Timeout(message.author_id, row.seconds, reason)
    if row.kind == "warn":
        return Warn(message.author_id, reason)
    return Ban(message.author_id, reason, again=row.sent is not None)


def finish(desk: Desk, job: Job, outcome: Outcome) -> None:
    state, note, handle = outcome.state, outcome.note, outcome.handle
    same = select(actions).where(actions.c.id == job.action.id, actions.c.tries == job.action.tries)
    with desk.store.write() as connection:
        if not (row := connection.execute(same.where(actions.c.state == "sending")).first()):
            return
        if state == "waiting" and row.void:
            state, note = "cancelled", "Undone before it was sent."
        elif state == "waiting" and row.tries >= _MOST_TRIES:
            state = "failed"
        sent = row.sent if outcome.perhaps or state in outbox.IN_EFFECT else job.perhaps_sent
        row = _set(connection, row, state="waiting", note=note, sent=sent, handle=handle or row.handle)
        given_back = [] if state == "waiting" else _close(desk, connection, row, state, note)
    queue.announce(desk, given_back)


def _close(desk: Desk, connection: Connection, row: Row[Any], state: State, note: str | None) -> list[int]:
    """Return the item that goes back to the queue, because nothing came of its automatic decision."""
    if row.sent and state not in outbox.IN_EFFECT:
        state, note = "unsure", outbox.PERHAPS if row.void else f"{outbox.PERHAPS} {note}"
    row = _set(connection, row, state=state, note=note, finished=time.time())
    item_id = connection.scalar(select(decisions.c.item_id).where(decisions.c.id == row.decision_id))
    did = f"{'lift' if row.lift else 'send'} {row.kind}"
    audit.record(connection, outbox.COMITY, did, row.channel, item=item_id, outcome=state)
    if state == "done":
        set_link(connection, row.channel, progress=row.finished)
    if state == "done" and row.lift:
        account = connection.scalar(select(messages.c.account).where(messages.c.id == row.message_id))
        accounts.free(connection, accounts.record_of(connection, row, account or ""))
    elif state in outbox.IN_EFFECT and row.void:
        outbox.reverse(connection, row)
    return outbox.give_back(desk, connection, [row])


def _set(connection: Connection, row: Row[Any], **values: Any) -> Row[Any]:
    changed = actions.update().where(actions.c.id == row.id).values(values)
    return connection.execute(changed.returning(actions)).one()
