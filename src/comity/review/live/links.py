"""A live channel's row: its link to a platform's chat."""

from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from comity.errors import Conflict, NotFound
from comity.store.schema_live import connections

_LINK = select(connections).where(connections.c.channel == bindparam("channel"))


def link_of(connection: Connection, channel: str) -> Row[Any] | None:
    return connection.execute(_LINK, {"channel": channel}).first()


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
