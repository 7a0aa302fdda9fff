"""Who did what. An entry names items and terms, never a chatter or their words."""

import time
from typing import Any

from sqlalchemy import Connection, select

from comity.store.schema import EVERYWHERE, audit


def record(
    connection: Connection, actor: str, action: str, channel: str = EVERYWHERE, /, **detail: Any
) -> None:
    connection.execute(
        audit.insert().values(time=time.time(), actor=actor, action=action, channel=channel, detail=detail)
    )


def entries(connection: Connection, before: int | None = None, limit: int = 100) -> list[dict[str, Any]]:
    """The newest first."""
    query = select(audit).order_by(audit.c.id.desc()).limit(limit)
    rows = connection.execute(query if before is None else query.where(audit.c.id < before))
    return [dict(row) for row in rows.mappings()]
