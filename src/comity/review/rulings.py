"""Letting moderators' decisions bear on the live channels' penalties and risks, on every server."""

from collections.abc import Collection
from threading import Lock

from sqlalchemy import Connection, func, select

from comity.review.communities import Communities
from comity.store import messages as stored
from comity.store.database import Store
from comity.store.schema import audit, decisions, messages

_MOST_REMEMBERED, _READ_AT_ONCE = 20_000, 1000


class Rulings:
    def __init__(self, store: Store, communities: Communities) -> None:
        self._store, self._communities = store, communities
        #: For each item whose decision this process has applied, whether it was an approval.
        self._applied: dict[int, bool] = {}
        self._lock = Lock()
        with store.read() as connection:
            self._seen = connection.scalar(select(func.max(audit.c.id))) or 0

    def catch_up(self) -> None:
        """The audit log tells which items have been decided or undone, also through other servers."""
        new = select(audit.c.id, audit.c.detail).where(audit.c.id > self._seen).order_by(audit.c.id)
        with self._store.read() as connection:
            entries = connection.execute(new.limit(_READ_AT_ONCE)).all()
        if entries:
            self.apply({entry.detail["item"] for entry in entries if "item" in entry.detail})
            self._seen = entries[-1].id

    def apply(self, item_ids: Collection[int]) -> None:
        """Bring the channels into step with how some items stand now. Doing so twice changes nothing."""
        made = select(decisions.c.item_id, decisions.c.action).where(
            decisions.c.item_id.in_(item_ids), decisions.c.source == "moderator", decisions.c.undone.is_(None)
        )
        with self._lock, self._store.read() as connection:
            approved = {row.item_id: row.action == "approve" for row in connection.execute(made)}
            for item_id in item_ids:
                if approved.get(item_id) == self._applied.get(item_id):
                    continue
                if item_id in self._applied:
                    self._bear(connection, item_id, self._applied.pop(item_id), standing=False)
                if item_id in approved:
                    self._bear(connection, item_id, approved[item_id], standing=True)
                    self._applied[item_id] = approved[item_id]
            while len(self._applied) > _MOST_REMEMBERED:
                del self._applied[next(iter(self._applied))]

    def _bear(self, connection: Connection, item_id: int, approved: bool, standing: bool) -> None:
        for row in connection.execute(select(messages).where(messages.c.item_id == item_id)).all():
            if row.channel:
                channel = self._communities.channel(row.channel)
                (channel.pardon if approved else channel.upheld)(stored.as_message(row), standing)
