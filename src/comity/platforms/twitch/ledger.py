"""What Comity has sent to Twitch, and who is banned or timed out. Both outlast a restart.

The file holds digests in place of ids and reasons, and is made only once somebody has logged in.
"""

import asyncio
import re
import sqlite3
import time
from collections import OrderedDict
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from comity.chat.tallies import refreshed
from comity.files import home
from comity.platforms.connector import PlatformError
from comity.platforms.twitch import timing
from comity.rules.actions import LONGEST_TIMEOUT

ATTEMPTS_KEPT = 86_400
# How long after it was sent an action may first be heard of.
_AWAITED = 60
_MOST_KEPT = 50_000
_TABLES = """
CREATE TABLE IF NOT EXISTS attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, seconds REAL, moderator TEXT, reason TEXT, sent REAL,
    answered INTEGER DEFAULT 0, echo REAL);
CREATE INDEX IF NOT EXISTS attempts_key ON attempts (key);
CREATE INDEX IF NOT EXISTS attempts_sent ON attempts (sent);
CREATE TABLE IF NOT EXISTS sentences (key TEXT PRIMARY KEY, since REAL, until REAL, ours INTEGER);
CREATE INDEX IF NOT EXISTS sentences_since ON sentences (since);
"""


class Deed(NamedTuple):
    """An action, sent or heard of. Its `subject` is a message's id for a `delete`, or else an account's."""

    channel: str
    kind: str
    subject: str
    seconds: float | None = None
    moderator_id: str | None = None
    reason: str | None = None

    @property
    def key(self) -> str:
        return _digest(self.channel, self.kind, self.subject)


class Attempt(NamedTuple):
    """:param echo: when chat or EventSub says that it happened, by Twitch's clock."""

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


class Sentence(NamedTuple):
    since: float
    until: float
    ours: bool


class Ledger:
    """:param tokens: the token file, whose presence says that there may be something to keep."""

    def __init__(self, tokens: Path) -> None:
        self._path, self._tokens = home() / "twitch-actions.sqlite", tokens
        self._sentences: OrderedDict[str, Sentence] = OrderedDict()
        self._claimed: OrderedDict[int, None] = OrderedDict()
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._loading, self._loaded = asyncio.Lock(), False

    @property
    def is_on_disk(self) -> bool:
        return self._path.exists() or self._tokens.exists()

    async def load(self) -> None:
        async with self._loading:
            if not self._loaded:
                rows = await self._run(("SELECT * FROM sentences ORDER BY since",))
                self._sentences.update((key, Sentence(*rest)) for key, *rest in rows[-_MOST_KEPT:])
                self._loaded = True

    def turn(self, deed: Deed) -> asyncio.Lock:
        """Held while an action on this subject is on its way."""
        return self._turns.setdefault((deed.channel, deed.subject), asyncio.Lock())

    async def attempt(self, deed: Deed) -> int:
        """Note an action before it is sent, since chat may show it before Twitch answers."""
        now = time.time()
        values = deed.key, deed.seconds, _digest(deed.moderator_id), _gist(deed.reason), now
        rows = await self._run(
            ("DELETE FROM attempts WHERE sent < ?", now - ATTEMPTS_KEPT),
            ("INSERT INTO attempts (key, seconds, moderator, reason, sent) VALUES (?, ?, ?, ?, ?)", *values),
            ("SELECT last_insert_rowid()",),
        )
        if not rows:
            raise PlatformError("The Twitch login has just ended. Log in again: comity login twitch")
        return rows[0][0]

    async def answered(self, attempt: int) -> None:
        await self._run(("UPDATE attempts SET answered = 1 WHERE id = ?", attempt))

    async def refused(self, attempt: int) -> None:
        await self._run(("DELETE FROM attempts WHERE id = ?", attempt))

    async def attempts(self, deed: Deed) -> list[Attempt]:
        """Ours of the same kind, subject and length, the newest first. EventSub's lengths are not exact."""
        rows = await self._run(("SELECT * FROM attempts WHERE key = ? ORDER BY id DESC", deed.key))
        found = map(Attempt._make, rows)
        return [one for one in found if abs((one.seconds or 0) - (deed.seconds or 0)) <= 2]

    async def claim(self, deed: Deed, when: float) -> Attempt | None:
        """The attempt of ours that an action is the echo of, if any. Each attempt has one echo."""
        attempts = [one for one in await self.attempts(deed) if _could_be(one, deed, when)]
        if deed.kind != "delete":  # a message is deleted once, but an account may be timed out again
            attempts = [one for one in attempts if one.id not in self._claimed]
        if not attempts:
            return None
        attempt = max(attempts, key=lambda one: (one.done, -one.id if one.done else one.id))
        refreshed(self._claimed, attempt.id, None, _MOST_KEPT)
        await self._run(("UPDATE attempts SET echo = ? WHERE id = ?", when, attempt.id))
        return attempt

    def sentence(self, channel: str, account: str) -> Sentence | None:
        found = self._sentences.get(_digest(channel, account))
        return found if found and found.until > time.time() else None

    def note(self, deed: Deed, since: float, ours: bool) -> None:
        """Take in a ban, a timeout or their end. News can come out of order, so the longer one stands."""
        key = _digest(deed.channel, deed.subject)
        if deed.kind == "unban":
            self._sentences.pop(key, None)
        elif deed.kind in ("timeout", "ban"):
            sentence = Sentence(since, since + (deed.seconds or float("inf")), ours)
            if (known := self._sentences.pop(key, None)) and known.until > sentence.until:
                sentence = known._replace(ours=known.ours and ours)
            refreshed(self._sentences, key, sentence, _MOST_KEPT)

    async def keep(self, deed: Deed, since: float, ours: bool) -> None:
        """As `note`, and on disk too."""
        self.note(deed, since, ours)
        key = _digest(deed.channel, deed.subject)
        if deed.kind == "unban":
            await self._run(("DELETE FROM sentences WHERE key = ?", key))
        elif deed.kind in ("timeout", "ban"):
            await self._run(
                ("DELETE FROM sentences WHERE since < ?", since - LONGEST_TIMEOUT),
                ("REPLACE INTO sentences VALUES (?, ?, ?, ?)", key, *self._sentences[key]),
            )

    def spoke(self, channel: str, account: str) -> None:
        """Chat shows no unbans, but whoever can write is free."""
        if (known := self.sentence(channel, account)) and time.time() > known.since + timing.LATE:
            del self._sentences[_digest(channel, account)]

    async def _run(self, *statements: tuple[Any, ...]) -> list[Any]:
        """The last statement's rows, after one transaction."""

        def run() -> list[Any]:
            if not self.is_on_disk:
                return []
            with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
                connection.executescript(_TABLES)
                return [connection.execute(sql, values).fetchall() for sql, *values in statements][-1]

        try:
            return await asyncio.to_thread(run)
        except sqlite3.Error as error:
            raise PlatformError(
                f"Cannot use {self._path} ({error}). Free some disk space or, if it is damaged, delete it."
            ) from None


def _could_be(attempt: Attempt, deed: Deed, when: float) -> bool:
    """Another process may have heard the same echo already."""
    if deed.moderator_id and (_digest(deed.moderator_id), _gist(deed.reason)) != attempt[3:5]:
        return False
    if attempt.echo is None:
        return deed.kind == "delete" or time.time() < attempt.sent + _AWAITED
    return deed.kind == "delete" or abs(attempt.echo - when) < 1


def _gist(reason: str | None) -> str:
    return _digest(re.sub(r"[^a-z\d]", "", (reason or "").lower())[:100])


def _digest(*parts: str | None) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()
