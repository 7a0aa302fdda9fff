"""Removing a channel: on an admin's word, or because it holds nothing."""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, exists, func, not_, or_, select

from comity.errors import Conflict, NotFound
from comity.review.desk import Desk
from comity.store import audit
from comity.store.schema import channels, items, messages, rules, terms, watches
from comity.store.schema_learning import model_versions
from comity.store.schema_live import connections, sweeps

# What one transaction deletes of a channel's chat, and the pause in which other writers get their turn.
_MESSAGES, _PAUSE_SECONDS = 2000, 0.02
_WORK = {"items": items, "rules": rules, "terms": terms, "watches": watches, "models": model_versions}


def _has(table: Table) -> ColumnElement[bool]:
    return exists().where(table.c.channel == channels.c.name)


#: What people have made or decided in a channel, or have yet to decide.
_VALUED = {name: _has(table) for name, table in _WORK.items()} | {"knowledge": channels.c.knowledge != []}
_UNUSED = not_(
    or_(
        *_VALUED.values(),
        channels.c.category.is_not(None),
        ~channels.c.live,
        _has(connections),
        _has(messages),
    )
)


def remove_channel(desk: Desk, name: str, actor: str, force: bool = False) -> None:
    """Delete a channel with its chat.

    :param force: also if it has items, decisions or settings, which go with it.
    """
    own = messages.c.channel == name
    with desk.taking:
        with desk.store.change() as connection:
            held = _removable(connection, name, force)
            # The rest of its chat expires by itself, should the server stop before that is deleted.
            connection.execute(
                messages.delete().where(own, messages.c.kept | messages.c.item_id.is_not(None))
            )
            for table in (*_WORK.values(), sweeps):
                connection.execute(table.delete().where(table.c.channel == name))
            connection.execute(channels.delete().where(channels.c.name == name))
            newest = connection.scalar(select(func.max(messages.c.id))) or 0
            audit.record(connection, actor, "remove channel", name, held=held)
        desk.communities.refresh()
    desk.events.publish("settings", name, action="remove channel")
    chat = select(messages.c.id).where(own, messages.c.id <= newest, messages.c.item_id.is_(None))
    while True:
        with desk.store.write() as connection:
            deleted = connection.execute(messages.delete().where(messages.c.id.in_(chat.limit(_MESSAGES))))
        if deleted.rowcount < _MESSAGES:
            return
        time.sleep(_PAUSE_SECONDS)


def _removable(connection: Connection, name: str, force: bool) -> list[str]:
    """Return what the channel holds beside its chat."""
    asked: list[Any] = [channels.c.name, _has(connections), *_VALUED.values()]
    if not (row := connection.execute(select(*asked).where(channels.c.name == name)).first()):
        raise NotFound(f"There is no channel {name}.")
    _, connected, *found = row
    if connected:
        raise Conflict(f"The channel {name} follows a live chat. Disconnect it first.")
    held = [what for what, has in zip(_VALUED, found, strict=True) if has]
    if held and not force:
        raise Conflict(
            f"The channel {name} has {', '.join(held)}. To delete all that it has for good, with any "
            "moderators' decisions, add ?force=true."
        )
    return held


def remove_unused(desk: Desk, before: float) -> None:
    """Remove the channels that were made before a time and have no settings and nothing stored."""
    unused = _UNUSED, channels.c.created < before
    with desk.store.read() as connection:
        if not connection.scalar(select(channels.c.name).where(*unused).limit(1)):
            return
    with desk.store.change() as connection:
        connection.execute(channels.delete().where(*unused))
    desk.communities.refresh()
