"""What Comity has sent to a platform, so that no process takes it for a moderator's doing.

The file outlasts a restart, holds digests in place of ids and reasons, and is made only after a login.
"""

import asyncio
import json
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from hashlib import blake2b
from typing import Any, NamedTuple

from comity.files import home
from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.tokens import TokenFile
from comity.review.orders import Ban, Delete, Lift, Order, Timeout, Warn

_KEPT = 86_400
_KINDS = {Delete: "delete", Warn: "warn", Timeout: "timeout", Ban: "ban", Lift: "unban"}
_TABLE = """
CREATE TABLE IF NOT EXISTS attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, seconds REAL, moderator TEXT, reason TEXT, sent REAL,
    answered INTEGER DEFAULT 0, echo REAL);
CREATE INDEX IF NOT EXISTS attempts_key ON attempts (key);
CREATE INDEX IF NOT EXISTS attempts_sent ON attempts (sent);
"""
_ADD = "INSERT INTO attempts (key, seconds, moderator, reason, sent) VALUES (?, ?, ?, ?, ?)"
_FIND = "SELECT * FROM attempts WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id DESC"


class Deed(NamedTuple):
    """An action, sent or heard of. Its `subject` is a message's id for a `delete`, or else an account's."""

    channel: str
    kind: str
    subject: str
    seconds: float | None = None
    moderator_id: str | None = None
    reason: str | None = None

    @classmethod
    def of(cls, channel: str, order: Order) -> "Deed":
        subject = order.message_id if isinstance(order, Delete) else order.author_id
        seconds = order.seconds if isinstance(order, Timeout) else None
        return cls(channel, _KINDS[type(order)], subject, seconds)

    @property
    def key(self) -> str:
        return digest(self.channel, self.kind, self.subject)


class Attempt(NamedTuple):
    """:param echo: when the platform's chat says that it happened, by the platform's clock."""

    id: int
    key: str
    seconds: float | None
    moderator: str
    reason: str
    sent: float
    answered: bool
    echo: float | None

    @property
    def done(self) -> bool:
        return bool(self.answered) or self.echo is not None

    def lasts(self, seconds: float | None) -> bool:
        """The lengths that EventSub tells are not exact."""
        return abs((self.seconds or 0) - (seconds or 0)) <= 2

    def is_signed_as(self, deed: Deed) -> bool:
        """Whether the moderator, if the login told who that is, and the reason are the same."""
        moderators = digest(None), digest(deed.moderator_id)
        return self.moderator in moderators and self.reason == _gist(deed.reason)


class Journal:
    """:param tables: any further ones that the platform keeps in the file."""

    def __init__(self, platform: str, now: Callable[[], float] = time.time, tables: str = "") -> None:
        self._path, self._tokens = home() / f"{platform}-actions.sqlite", TokenFile(platform).path
        self._platform, self._now, self._tables = platform, now, _TABLE + tables

    @property
    def is_on_disk(self) -> bool:
        return self._path.exists() or self._tokens.exists()

    @asynccontextmanager
    async def sending(self, deed: Deed) -> AsyncIterator[None]:
        """Note an action before the block sends it, since chat may show it before the answer comes."""
        now = self._now()
        rows = await self.run(
            ("DELETE FROM attempts WHERE sent < ?", now - _KEPT),
            (_ADD, deed.key, deed.seconds, digest(deed.moderator_id), _gist(deed.reason), now),
            ("SELECT last_insert_rowid()",),
        )
        if not rows:
            raise PlatformError(f"The login has just ended. Log in again: comity login {self._platform}")
        try:
            yield
        except (PlatformError, TryLater):
            await self.note(("DELETE FROM attempts WHERE id = ?", rows[0][0]))
            raise
        await self.note(("UPDATE attempts SET answered = 1 WHERE id = ?", rows[0][0]))

    async def attempts(self, *deeds: Deed) -> list[Attempt]:
        """Those with the kind and the subject of any of these, the newest first."""
        return list(map(Attempt._make, await self.run((_FIND, json.dumps([deed.key for deed in deeds])))))

    async def echoed(self, echoes: Sequence[tuple[Attempt, float]]) -> None:
        if echoes:
            await self.run(*(("UPDATE attempts SET echo = ? WHERE id = ?", at, one.id) for one, at in echoes))

    async def was_done(self, deed: Deed, since: float) -> bool | None:
        """`None` if it was sent and has had neither an answer nor an echo, or if that is too long ago."""
        sent = [one for one in await self.attempts(deed) if one.sent >= since and one.lasts(deed.seconds)]
        if any(one.done for one in sent):
            return True
        return None if sent or since < self._now() - _KEPT else False

    async def note(self, *statements: tuple[Any, ...]) -> None:
        """As `run`, for what has happened. A full disk must not make a ban that was given seem refused."""
        with suppress(PlatformError):
            await self.run(*statements)

    async def run(self, *statements: tuple[Any, ...]) -> list[Any]:
        """The last statement's rows, after one transaction."""

        def run() -> list[Any]:
            if not self.is_on_disk:
                return []
            with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
                connection.executescript(self._tables)
                return [connection.execute(sql, values).fetchall() for sql, *values in statements][-1]

        try:
            return await asyncio.to_thread(run)
        except sqlite3.Error as error:
            raise PlatformError(
                f"Cannot use {self._path} ({error}). Free some disk space or, if it is damaged, delete it."
            ) from None


def _gist(reason: str | None) -> str:
    return digest(re.sub(r"[^a-z\d]", "", (reason or "").lower())[:100])


def digest(*parts: str | None) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()
