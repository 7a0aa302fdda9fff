"""What waits while a spike has stopped automatic actions, approving it, and going on."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select

from comity.review import queue
from comity.review.desk import Desk
from comity.review.events import Changes
from comity.review.live import batches, outbox
from comity.review.live.links import acting_link, needed_link, set_link
from comity.review.live.targets import targets
from comity.rules.actions import Action
from comity.store import audit
from comity.store.schema import messages
from comity.store.schema_live import held

# How many messages one approval takes. Any further ones wait for the next.
_AT_ONCE = 5000


def still_held(channel: str) -> Select[Any]:
    return batches.undecided(channel).join(held).add_columns(held.c.kind, held.c.seconds)


def _rows(connection: Connection, channel: str, item: int | None) -> Sequence[Row[Any]]:
    query = still_held(channel) if item is None else still_held(channel).where(messages.c.item_id == item)
    return connection.execute(query.limit(_AT_ONCE)).all()


def preview(desk: Desk, channel: str, item: int | None = None) -> dict[str, Any]:
    """Each held account, with the strongest action proposed for it. `upto` is what `approve` takes."""
    with desk.store.read() as connection:
        needed_link(connection, channel)
        rows = _rows(connection, channel, item)
    return {
        "targets": [one.as_json() | _proposed(one.messages)._asdict() for one in targets(rows, bulk=True)],
        "upto": rows[-1].id if rows else 0,
    }


def _proposed(own: Sequence[Row[Any]]) -> Action:
    return max((Action(row.kind, row.seconds) for row in own), key=lambda action: action.strength)


def approve(desk: Desk, channel: str, upto: int, actor: str, item: int | None = None) -> int:
    """Do what a preview showed, as a moderator's decision. Return the number of accounts.

    Those that are spared, and whatever has come since, stay in the queue.
    """
    changes, groups = Changes(), defaultdict[tuple[int, Action], list[Row[Any]]](list)
    with desk.store.write() as connection:
        acting_link(connection, channel)
        shown = [row for row in _rows(connection, channel, item) if row.id <= upto]
        chosen = [own for own, spared in targets(shown, bulk=True) if not spared]
        for own in chosen:
            groups[own[0].item_id, _proposed(own)] += own
        for (_, action), rows in groups.items():
            decision = outbox.decision_for(action, actor, "moderator")
            for some in batches.in_itemfuls(rows):
                batches.settle(desk, connection, changes, some, decision)
    queue.announce_changes(desk, changes)
    return len(chosen)


def resume(desk: Desk, channel: str, actor: str) -> None:
    """End the alarm. What was held stays in the queue like any other item."""
    with desk.store.write() as connection:
        needed_link(connection, channel)
        set_link(connection, channel, alarm=None, resumed=time.time())
        connection.execute(held.delete().where(held.c.channel == channel))
        audit.record(connection, actor, "end alarm", channel)
