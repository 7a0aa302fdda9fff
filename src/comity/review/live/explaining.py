"""Finding the words behind a live message's flag, once its verdict is out.

That takes as long as judging ten messages, and would hold up all that wait behind it.
"""

import time
from collections import deque
from dataclasses import asdict
from typing import Any

from comity.chat.channel import spans_of
from comity.review import queue
from comity.review.desk import Desk
from comity.store import messages as stored
from comity.store.schema import messages

EVERY_SECONDS = 0.25
_SHARE_OF_TIME, _MOST_WAITING = 0.1, 2000


class Explaining:
    """A server that cannot keep up takes the newest first. The others show only the terms that they hold."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._waiting = desk, deque[tuple[str, str]](maxlen=_MOST_WAITING)
        self._rested = 0.0

    def note(self, channel: str, receipt: dict[str, Any]) -> None:
        """A wave is shown by its first message, which came before there was one."""
        verdict = receipt["verdict"] if receipt.get("duplicate") is False else None
        if verdict and not verdict["wave"] and any(cause["kind"] == "score" for cause in verdict["causes"]):
            self._waiting.append((channel, receipt["id"]))

    def work(self) -> None:
        """One long message can take several turns' time, and the rest after it is that much longer."""
        if (began := time.monotonic()) < self._rested:
            return
        while self._waiting and time.monotonic() < began + _SHARE_OF_TIME * EVERY_SECONDS:
            self._explain(*self._waiting.pop())
        self._rested = began + (time.monotonic() - began) / _SHARE_OF_TIME

    def _explain(self, channel: str, message_id: str) -> None:
        with self._desk.store.read() as connection:
            row = stored.named(connection, channel, message_id)
        if not row:
            return
        spans = list(map(asdict, spans_of(self._desk.communities.channel(channel), stored.as_message(row))))
        if spans != row.verdict["spans"]:
            # Erasing a person may have changed the text meanwhile.
            changed = (
                messages.update()
                .where(messages.c.id == row.id, messages.c.text == row.text)
                .returning(messages.c.item_id)
            )
            with self._desk.store.write() as connection:
                item_ids = connection.scalars(changed.values(verdict=row.verdict | {"spans": spans})).all()
            queue.announce(self._desk, filter(None, item_ids))
