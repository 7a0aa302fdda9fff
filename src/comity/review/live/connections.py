"""Which chat each live channel follows, and how far Comity may act there."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from comity.errors import Conflict, InputError, NotFound
from comity.review.desk import Desk
from comity.rules.norms import CHANNEL_NORMS, check_norm
from comity.store import audit
from comity.store.database import upsert
from comity.store.schema_live import actions, connections, held


def link_of(connection: Connection, channel: str) -> Row[Any] | None:
    return connection.execute(select(connections).where(connections.c.channel == channel)).first()


def needed_link(connection: Connection, channel: str) -> Row[Any]:
    if not (link := link_of(connection, channel)):
        raise NotFound(f"The channel {channel} is not connected to a platform.")
    return link


def acting_link(connection: Connection, channel: str) -> Row[Any]:
    if not (link := needed_link(connection, channel)).acting:
        raise Conflict(f"Comity only watches {channel}. An owner can switch acting on.")
    return link


def set_link(connection: Connection, channel: str, **values: Any) -> None:
    connection.execute(connections.update().where(connections.c.channel == channel).values(values))


def came_from(link: Row[Any], message: Row[Any]) -> bool:
    """Whether this connection read the message. Anyone with a key can post one with any id."""
    return message.source == link.platform and link.after is not None and message.id > link.after


def connect(desk: Desk, channel: str, platform: str, target: str, actor: str) -> None:
    """Follow a chat. A channel that moves to another one starts by watching again."""
    same = (connections.c.platform == platform) & (connections.c.target == target)
    with desk.store.read() as connection:
        _refuse_twice(connection.scalar(select(connections.c.channel).where(same)))
    with desk.changing(actor, "connect", channel, platform=platform, target=target) as connection:
        _refuse_twice(connection.scalar(select(connections.c.channel).where(same)))
        _abandon(connection, channel)
        values = {"platform": platform, "target": target, "after": None, "heard": None, "acting": False}
        put = upsert(connection, connections).values(channel=channel, **values, **_afresh())
        connection.execute(put.on_conflict_do_update(index_elements=["channel"], set_=values | _afresh()))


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
        _abandon(connection, channel)
        connection.execute(connections.delete().where(connections.c.channel == channel))
        audit.record(connection, actor, "disconnect", channel)


def _abandon(connection: Connection, channel: str) -> None:
    connection.execute(held.delete().where(held.c.channel == channel))
    for before, after in (("waiting", "cancelled"), ("sending", "unsure")):
        left = actions.update().where(actions.c.channel == channel, actions.c.state == before)
        connection.execute(left.values(state=after, note="The chat was disconnected.", finished=time.time()))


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
        check_norm(norm, (*desk.communities.model.names, *CHANNEL_NORMS))
    given = {"acting": acting, "automatic": automatic and sorted(set(automatic)), "spike": spike}
    if not (values := {key: value for key, value in given.items() if value is not None}):
        raise InputError("Give at least one of acting, automatic and spike.")
    with desk.store.write() as connection:
        needed_link(connection, channel)
        set_link(connection, channel, **values)
        audit.record(connection, actor, "change acting", channel, **values)
