"""Where acting joins the review's transactions."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row

from comity.chat.batch import Judged
from comity.message import Removal
from comity.review.desk import Desk, Hooks
from comity.review.events import Changes
from comity.review.live import accounts, automatic, outbox, sweeps


class Acting(Hooks):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def heard(self, connection: Connection, chat: Sequence[tuple[str, Judged]], changes: Changes) -> None:
        sweeps.catch(self._desk, connection, changes, [(name, one.line.message) for name, one in chat])
        for channel, judged in chat:
            automatic.consider(self._desk, connection, changes, channel, judged)

    def reported(self, connection: Connection, channel: str, removal: Removal) -> bool:
        return accounts.note_removal(connection, channel, removal)

    def decided(self, connection: Connection, decision: Row[Any], messages: Sequence[Row[Any]]) -> None:
        if decision.source == "moderator":
            outbox.carry_out(connection, decision, messages)

    def undone(self, connection: Connection, decision: Row[Any], actor: str) -> None:
        outbox.take_back(connection, decision.id)
        sweeps.stop_for(connection, decision.id)
