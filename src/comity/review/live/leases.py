"""Which server follows each live channel and sends its actions."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from comity.store.database import Store
from comity.store.schema_live import connections

LEASE_SECONDS = 10.0


def renew(store: Store, server: str) -> Sequence[Row[Any]]:
    """Keep this server's channels and take those whose lease has run out. Return every connection."""
    with store.read() as connection:
        if not connection.scalar(select(connections.c.channel).limit(1)):
            return []
    with store.write() as connection:
        now = _clock(connection)
        taken = connections.update().where((connections.c.owner == server) | (connections.c.lease < now))
        connection.execute(taken.values(owner=server, lease=now + LEASE_SECONDS))
    # Reading hundreds of rows on a busy server is slow, and chat would wait for the writer's turn meanwhile.
    with store.read() as connection:
        return connection.execute(select(connections)).all()


def release(store: Store, server: str) -> None:
    with store.write() as connection:
        mine = connections.update().where(connections.c.owner == server)
        connection.execute(mine.values(owner=None, lease=0))


def _clock(connection: Connection) -> float:
    """Servers on several machines agree on the database's time."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(connection.execute(select(func.extract("epoch", func.clock_timestamp()))).scalar_one())
