"""Counting stored messages by the minute and by the hour."""

import time
from typing import Any

from sqlalchemy import BigInteger, Connection, cast, func, select

from comity.store.database import Store, insert_many, upsert
from comity.store.schema import messages
from comity.store.schema_volumes import volumes

MINUTE, HOUR = 60, 3600
_KEPT_SECONDS = {MINUTE: 2 * HOUR, HOUR: 31 * 24 * HOUR}
_AT_ONCE = 20_000
_COUNTED = select(func.coalesce(func.max(volumes.c.newest), 0))


def count_new(store: Store) -> None:
    """Count some or, on a server that keeps up, all of the messages that have come since the last call."""
    while True:
        with store.read() as connection:
            counted = connection.execute(_COUNTED).scalar_one()
            totals = [row for step in _KEPT_SECONDS for row in _totals(connection, step, counted)]
        if not totals:
            return None
        with store.write() as connection:
            # Otherwise another thread or server has counted some of them meanwhile.
            if connection.scalar(_COUNTED) == counted:
                return _add(connection, totals)


def _totals(connection: Connection, step: int, after: int) -> list[dict[str, Any]]:
    # PostgreSQL's cast rounds, and on SQLite `floor` would call Python for every row.
    second = messages.c.received if connection.dialect.name == "sqlite" else func.floor(messages.c.received)
    start = (cast(second, BigInteger) // step * step).label("start")
    query = select(start, messages.c.channel, messages.c.id, messages.c.flagged).where(messages.c.id > after)
    new = query.order_by(messages.c.id).limit(_AT_ONCE).subquery().c
    totals = select(
        new.start,
        new.channel,
        func.count().label("messages"),
        func.count().filter(new.flagged).label("flagged"),
        func.max(new.id).label("newest"),
    )
    rows = connection.execute(totals.group_by(new.start, new.channel))
    return [row._asdict() | {"step": step} for row in rows]


def _add(connection: Connection, totals: list[dict[str, Any]]) -> None:
    # Before the new counts, whose `newest` must stay however old they are.
    for step, kept in _KEPT_SECONDS.items():
        old = volumes.c.step == step, volumes.c.start < int(time.time()) - kept
        connection.execute(volumes.delete().where(*old))
    added, keys = upsert(connection, volumes), ("step", "start", "channel")
    sums = {name: volumes.c[name] + added.excluded[name] for name in ("messages", "flagged")}
    changes = {"newest": added.excluded.newest, **sums}
    insert_many(connection, added.on_conflict_do_update(index_elements=keys, set_=changes), totals)


def series(connection: Connection, channel: str, step: int, since: int) -> list[tuple[int, int, int]]:
    """The start, the messages and the flagged messages of each step until now."""
    sums = (cast(func.sum(column), BigInteger) for column in (volumes.c.messages, volumes.c.flagged))
    query = select(volumes.c.start, *sums).where(volumes.c.step == step, volumes.c.start >= since)
    if channel:
        query = query.where(volumes.c.channel == channel)
    found = {start: (said, flagged) for start, said, flagged in connection.execute(query.group_by("start"))}
    return [(start, *found.get(start, (0, 0))) for start in range(since, int(time.time()) + 1, step)]
