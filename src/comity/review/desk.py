"""What every part of the review works with."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import Connection, Row

from comity.chat.batch import Judged
from comity.message import Removal
from comity.model.scorer import Effort
from comity.review.communities import Communities, add_channels
from comity.review.events import Changes, Events
from comity.review.rulings import Rulings
from comity.store import audit
from comity.store.database import Store


class Hooks:
    """For the layers above. Each runs inside the transaction, and so is stored or lost with it."""

    def heard(self, connection: Connection, chat: Sequence[tuple[str, Judged]], changes: Changes) -> None:
        """Messages that a connector read live, each with its channel, have been stored and filed."""

    def reported(self, connection: Connection, channel: str, removal: Removal) -> bool:
        """A connector has read a removal. Return whether it is to be stored."""
        return True

    def decided(self, connection: Connection, decision: Row[Any], messages: Sequence[Row[Any]]) -> None:
        """An item with these messages has been decided."""

    def undone(self, connection: Connection, decision: Row[Any], actor: str) -> None:
        """A decision has been taken back."""


class Desk:
    """The store, the communities that live in it, and those who want to hear of changes."""

    def __init__(
        self, store: Store, rules: str | None = None, model: Path | None = None, effort: Effort = "auto"
    ) -> None:
        self.store = store
        self.communities = Communities(store, rules, model, effort)
        self.rulings = Rulings(store, self.communities)
        self.events = Events()
        self.hooks: list[Hooks] = []
        #: Held from looking for a message's id until that message is stored.
        self.taking = Lock()
        #: The verdicts on messages that are not on disk yet, by channel and id.
        self.unstored: dict[object, Judged] = {}

    @contextmanager
    def changing(self, actor: str, action: str, channel: str, /, **detail: Any) -> Iterator[Connection]:
        """A change of settings: audited, in force when the block ends, and announced."""
        self.communities.register(channel)
        with self.store.change() as connection:
            add_channels(connection, [channel])
            yield connection
            audit.record(connection, actor, action, channel, **detail)
        self.communities.refresh()
        self.events.publish("settings", channel, action=action)
