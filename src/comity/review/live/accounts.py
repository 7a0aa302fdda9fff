"""What has been done to an account, by Comity or on the platform, and what follows for the next action."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from comity.message import Removal
from comity.review import queue
from comity.review.live.links import link_of
from comity.review.live.outbox import IN_EFFECT, has_run_out
from comity.rules.actions import Action
from comity.store.schema import decisions, messages
from comity.store.schema_live import actions

# A message that is written this soon after an action was on its way before it.
IN_FLIGHT_SECONDS = 2.0
# How far apart our clock and the platform's may put one action, and its two readings of a length.
_ECHO_SECONDS, _ROUNDING = 30, 5
_REMEMBERED = 200
_OWN = messages.c.account == bindparam("account"), messages.c.channel == bindparam("channel")
_RECORD = (
    select(actions)
    .join(messages, messages.c.id == actions.c.message_id)
    .where(*_OWN, actions.c.target == bindparam("target"))
    .order_by(actions.c.id.desc())
    .limit(_REMEMBERED)
)
_READ = select(messages).where(*_OWN, messages.c.source == bindparam("platform"))
_NEWEST = _READ.order_by(messages.c.id.desc()).limit(1)


def record_of(connection: Connection, link: Row[Any], account: str) -> Sequence[Row[Any]]:
    """The newest actions on an account and its messages, the newest first."""
    return connection.execute(
        _RECORD, {"account": account, "channel": link.channel, "target": link.target}
    ).all()


def newest_message(connection: Connection, link: Row[Any], account: str) -> Row[Any] | None:
    own = {"account": account, "channel": link.channel, "platform": link.platform}
    return connection.execute(_NEWEST, own).first()


def strength(row: Row[Any]) -> tuple[int, int]:
    return Action(row.kind, row.seconds).strength


def _standing(record: Sequence[Row[Any]], *states: str) -> list[Row[Any]]:
    return [row for row in record if row.state in states and not (row.void or row.lift)]


def _restraints(record: Sequence[Row[Any]]) -> list[Row[Any]]:
    standing = _standing(record, *IN_EFFECT, "theirs")
    return [row for row in standing if row.kind in ("timeout", "ban") and not has_run_out(row)]


def unaware_since(message: Row[Any]) -> float:
    """Its author knew of no action from this time on. YouTube's chat is read well after it is written."""
    return min(message.time, message.received) - IN_FLIGHT_SECONDS


def cover(record: Sequence[Row[Any]], action: Row[Any], message: Row[Any]) -> Row[Any] | None:
    """An action at least as strong that has already answered for this message."""
    since = unaware_since(message)
    taken = _standing(record, "done", "unsure", "theirs")
    return next((row for row in taken if row.finished >= since and strength(row) >= strength(action)), None)


def is_upheld(record: Sequence[Row[Any]], lift: Row[Any], newest: Row[Any]) -> bool:
    """A platform has one restraint for an account, so a lift would also end any other that stands.

    Not every unban is heard of, but whatever came well before the account's `newest` message has ended.
    """
    others = [row for row in _restraints(record) if row.finished + _ECHO_SECONDS > newest.time]
    return any(
        strength(row) >= strength(lift) or (row.state == "theirs" and row.kind == lift.kind) for row in others
    )


def free(connection: Connection, record: Sequence[Row[Any]]) -> None:
    """The account has been unbanned."""
    ended = [row.id for row in _restraints(record)]
    connection.execute(actions.update().where(actions.c.id.in_(ended)).values(void=True))


def offences(connection: Connection, message: Row[Any], lapse: float) -> int:
    """The author's strikes, without those whose ban or timeout has since been lifted."""
    lifted = (
        select(func.count(decisions.c.id.distinct()))
        .select_from(actions.join(decisions).join(messages, messages.c.id == actions.c.message_id))
        .where(messages.c.account == message.account, messages.c.channel == message.channel)
        .where(actions.c.void, queue.STANDING, decisions.c.created > time.time() - lapse)
    )
    return queue.strikes_of(connection, message, lapse) - connection.execute(lifted).scalar_one()


def note_removal(connection: Connection, channel: str, removal: Removal) -> bool:
    """Keep a ban or a timeout that the platform reports. Return False if it is the echo of one of ours.

    A connector leaves those out, but it may not know of what was sent before a restart or by another server.
    """
    if removal.kind == "delete" or not removal.author_id or not (link := link_of(connection, channel)):
        return True
    record, now = record_of(connection, link, removal.author_id), time.time()
    if any(_is_echo(removal, row) for row in record):
        return False
    if removal.kind == "unban":
        free(connection, record)
    elif message := newest_message(connection, link, removal.author_id):
        seconds = min(round(removal.seconds), 2**31 - 1) if removal.seconds else None
        theirs = {"kind": removal.kind, "seconds": seconds, "state": "theirs", "message_id": message.id}
        when = {"created": now, "finished": min(removal.time or now, now)}
        connection.execute(actions.insert(), {"channel": channel, "target": link.target} | theirs | when)
    return True


def _is_echo(removal: Removal, row: Row[Any]) -> bool:
    if row.state not in ("sending", "done", "unsure") or abs(row.sent - (removal.time or 0)) > _ECHO_SECONDS:
        return False
    if row.lift:
        return removal.kind == "unban"
    return removal.kind == row.kind and abs((removal.seconds or 0) - (row.seconds or 0)) <= _ROUNDING
