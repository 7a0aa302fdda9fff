"""Which chat each live channel follows, and how far Comity may act there."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from comity.errors import Conflict, InputError
from comity.review import queue
from comity.review.desk import Desk
from comity.review.live import outbox
from comity.review.live.links import needed_link, set_link
from comity.rules.norms import check_norm
from comity.store import audit
from comity.store.database import upsert
from comity.store.schema_live import connections, held


def connect(desk: Desk, channel: str, platform: str, target: str, actor: str) -> None:
    """Follow a chat. A channel that moves to another one starts by watching again."""
    same = (connections.c.platform == platform) & (connections.c.target == target)
    with desk.store.read() as connection:
        _refuse_twice(connection.scalar(select(connections.c.channel).where(same)))
    with desk.changing(actor, "connect", channel, platform=platform, target=target) as connection:
        _refuse_twice(connection.scalar(select(connections.c.channel).where(same)))
        given_back = _abandon(desk, connection, channel)
        values = {"platform": platform, "target": target, "after": None, "heard": None, "acting": False}
        put = upsert(connection, connections).values(channel=channel, **values, **_afresh())
        connection.execute(put.on_conflict_do_update(index_elements=["channel"], set_=values | _afresh()))
    queue.announce(desk, given_back)


def _refuse_twice(channel: str | None) -> None:
    if channel:
        raise Conflict(f"The channel {channel} follows this chat already.")


def _afresh() -> dict[str, Any]:
    return {"started": time.time(), "state": "starting", "note": None, "following": False}


def reconnect(desk: Desk, channel: str, actor: str) -> None:
    with desk.store.write() as connection:
        needed_link(connection, channel)
        set_link(connection, channel, **_afresh())
        audit.record(connection, actor, "reconnect", channel)


def retry_failed(connection: Connection, platform: str) -> None:
    """After a new key or login."""
    failed = connections.update().where(connections.c.platform == platform, connections.c.state == "failed")
    connection.execute(failed.values(_afresh()))


def disconnect(desk: Desk, channel: str, actor: str) -> None:
    """The channel's stored chat and its queue stay."""
    with desk.store.write() as connection:
        needed_link(connection, channel)
        given_back = _abandon(desk, connection, channel)
        connection.execute(connections.delete().where(connections.c.channel == channel))
        audit.record(connection, actor, "disconnect", channel)
    queue.announce(desk, given_back)


def _abandon(desk: Desk, connection: Connection, channel: str) -> list[int]:
    connection.execute(held.delete().where(held.c.channel == channel))
    return outbox.abandon(desk, connection, channel)


def set_acting(
    desk: Desk,
    channel: str,
    actor: str,
    acting: bool | None = None,
    automatic: Sequence[str] | None = None,
    spike: int | None = None,
) -> None:
    """Change what is given.

    :param acting: whether moderators' decisions are carried out. Without it, nothing is automatic either.
    :param automatic: the norms whose action is taken without a moderator.
    """
    for norm in automatic or ():
        check_norm(norm, desk.communities.norms)
    given = {"acting": acting, "automatic": automatic and sorted(set(automatic)), "spike": spike}
    if not (values := {key: value for key, value in given.items() if value is not None}):
        raise InputError("Give at least one of acting, automatic and spike.")
    with desk.store.write() as connection:
        needed_link(connection, channel)
        set_link(connection, channel, **values)
        audit.record(connection, actor, "change acting", channel, **values)
        given_back = outbox.halt(desk, connection, channel) if acting is False else []
    queue.announce(desk, given_back)
