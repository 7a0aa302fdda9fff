"""Volume, norms, and how often moderators agree with Comity."""

import time
from collections import Counter, defaultdict
from typing import Annotated, Any

from fastapi import APIRouter, Query
from sqlalchemy import Connection, Row, func, select

from comity.chat.penalties import IN_DANGER
from comity.review.decisions import BY_PEOPLE
from comity.review.queue import IN_QUEUE, STANDING
from comity.server.access import Reviewer
from comity.server.api.shapes import Community, Json
from comity.server.console import volume
from comity.server.service import TheService
from comity.store.schema import decisions, items, messages

router = APIRouter()
_NOT_FLAGGED = ("reported", "removed", "feedback")


@router.get("/overview")
def overview(
    service: TheService, _: Reviewer, hours: Annotated[int, Query(ge=1, le=720)], channel: Community = ""
) -> Json:
    step = volume.MINUTE if hours == 1 else volume.HOUR
    since = (int(time.time()) // step + 1) * step - hours * volume.HOUR
    volume.count_new(service.desk.store)
    with service.desk.store.read() as connection:
        counts, kinds = volume.series(connection, channel, step, since), _kinds(connection, channel, since)
    total = Counter[str]()
    norms, reasons = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for kind in kinds:
        if outcome := _outcome(kind):
            for tally in (total, reasons[kind.reason], *(norms[norm] for norm in kind.norms.split())):
                tally[outcome] += kind.n
    return {"volume": counts, "total": total, "norms": norms, "reasons": reasons}


def _kinds(connection: Connection, channel: str, since: float) -> list[Row[Any]]:
    kind = (
        *(items.c.norms, items.c.reason, items.c.state, decisions.c.action, decisions.c.source),
        (items.c.urgency >= IN_DANGER).label("in_danger"),
        messages.c.flagged,
    )
    query = (
        select(*kind, func.count().label("n"))
        .outerjoin(decisions, (decisions.c.item_id == items.c.id) & STANDING)
        # Feedback makes an item of its one comment, whether or not Comity flags it.
        .outerjoin(messages, (items.c.reason == "feedback") & (messages.c.item_id == items.c.id))
        .where(items.c.created >= since, IN_QUEUE)
        .group_by(*kind)
    )
    # One pass over the table is several times quicker than the channel's index, which `lower` rules out.
    return list(connection.execute(query.where(func.lower(items.c.channel) == channel) if channel else query))


def _outcome(kind: Row[Any]) -> str | None:
    """What became of some items. Only a person's ruling on Comity's own flag is agreement or its lack."""
    if kind.state == "pending":
        return "pending"
    upheld = kind.action != "approve"
    if kind.reason in _NOT_FLAGGED and not kind.flagged:
        return "missed" if upheld and kind.source in BY_PEOPLE else None
    if kind.source not in BY_PEOPLE or kind.reason == "watched" or kind.in_danger:
        return "other"
    return "upheld" if upheld else "approved"
