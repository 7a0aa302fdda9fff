"""A channel's own settings, its watched accounts and its stored chat."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from comity.review.desk import Desk
from comity.store import messages as stored
from comity.store.database import upsert
from comity.store.schema import channels, items, messages, watches

MOST_STATEMENTS = 500


def list_channels(desk: Desk) -> list[dict[str, Any]]:
    waiting = select(func.count()).where(items.c.channel == channels.c.name, items.c.state == "pending")
    query = select(channels, waiting.scalar_subquery().label("pending")).order_by(channels.c.name)
    with desk.store.read() as connection:
        return list(map(dict, connection.execute(query).mappings()))


def change_channel(desk: Desk, name: str, actor: str, **values: Any) -> None:
    """:param values: any of `category`, `live` and `knowledge`."""
    with desk.changing(actor, "change channel", name, changed=sorted(values)) as connection:
        if values:
            connection.execute(channels.update().where(channels.c.name == name).values(values))


def watch(desk: Desk, channel: str, account: str, author: str, actor: str) -> None:
    """Hold every message of an account for review."""
    with desk.changing(actor, "watch", channel) as connection:
        added = upsert(connection, watches).values(
            channel=channel, account=account, author=author, created=time.time()
        )
        connection.execute(added.on_conflict_do_nothing())


def unwatch(desk: Desk, channel: str, account: str, actor: str) -> None:
    with desk.changing(actor, "lift watch", channel) as connection:
        connection.execute(watches.delete().where(watches.c.channel == channel, watches.c.account == account))


def list_watches(desk: Desk, channel: str) -> list[dict[str, Any]]:
    """For the whole server, those of all channels."""
    query = select(watches).where(watches.c.channel == channel) if channel else select(watches)
    with desk.store.read() as connection:
        return list(map(dict, connection.execute(query.order_by(watches.c.created)).mappings()))


def recent_rows(connection: Connection, channel: str, limit: int) -> Sequence[Row[Any]]:
    """The newest stored messages, the oldest first. For the whole server, those of all channels."""
    query = select(messages).where(messages.c.channel == channel) if channel else select(messages)
    return connection.execute(query.order_by(messages.c.id.desc()).limit(limit)).all()[::-1]


def recent_chat(desk: Desk, channel: str, limit: int) -> list[dict[str, Any]]:
    with desk.store.read() as connection:
        return list(map(stored.as_json, recent_rows(connection, channel, limit)))
