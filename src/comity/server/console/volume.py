"""Counting stored messages by the minute and by the hour."""

import time
from collections import defaultdict

from sqlalchemy import BigInteger, Connection, cast, func, select

from comity.store.database import Store, upsert
from comity.store.schema import messages
from comity.store.schema_volumes import volumes

MINUTE, HOUR = 60, 3600
_KEPT_SECONDS = {MINUTE: 2 * HOUR, HOUR: 31 * 24 * HOUR}
_AT_ONCE = 20_000
_COUNTED = select(func.coalesce(func.max(volumes.c.newest), 0)).scalar_subquery()
_NEW = select(messages.c.id, messages.c.channel, messages.c.received, messages.c.flagged).where(
    messages.c.id > _COUNTED
)


def count_new(store: Store) -> None:
    """Count some or, on a server that keeps up, all of the messages that have come since the last call."""
    with store.read() as connection:
        if not connection.execute(_NEW.limit(1)).first():
            return
    with store.write() as connection:
        found = defaultdict[tuple[int, int, str], dict[str, int]](lambda: {"messages": 0, "flagged": 0})
        for row in connection.execute(_NEW.order_by(messages.c.id).limit(_AT_ONCE)):
            for step in _KEPT_SECONDS:
                counts = found[step, int(row.received) // step * step, row.channel]
                counts["messages"] += 1
                counts["flagged"] += row.flagged
                counts["newest"] = row.id
        # Before the new counts, whose `newest` must stay however old they are.
        for step, kept in _KEPT_SECONDS.items() if found else ():
            old = volumes.c.step == step, volumes.c.start < int(time.time()) - kept
            connection.execute(volumes.delete().where(*old))
        added = upsert(connection, volumes)
        sums = {name: volumes.c[name] + added.excluded[name] for name in ("messages", "flagged")}
        changes = {"newest": added.excluded.newest, **sums}
        keys = "step", "start", "channel"
        if rows := [dict(zip(keys, key, strict=True)) | counts for key, counts in found.items()]:
            connection.execute(added.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def series(connection: Connection, channel: str, step: int, since: int) -> list[tuple[int, int, int]]:
    """The start, the messages and the flagged messages of each step until now."""
    sums = (cast(func.sum(column), BigInteger) for column in (volumes.c.messages, volumes.c.flagged))
    query = select(volumes.c.start, *sums).where(volumes.c.step == step, volumes.c.start >= since)
    if channel:
        query = query.where(volumes.c.channel == channel)
    found = {start: (said, flagged) for start, said, flagged in connection.execute(query.group_by("start"))}
    return [(start, *found.get(start, (0, 0))) for start in range(since, int(time.time()) + 1, step)]
