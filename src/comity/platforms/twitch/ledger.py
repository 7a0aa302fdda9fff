"""Who is banned or timed out on Twitch, and whether that is Comity's doing. It outlasts a restart."""

import asyncio
import time
from collections import OrderedDict
from typing import NamedTuple
from weakref import WeakValueDictionary

from comity.chat.tallies import refreshed
from comity.platforms.journal import Attempt, Deed, Journal, digest
from comity.platforms.twitch import timing
from comity.rules.actions import LONGEST_TIMEOUT

# How long after it was sent an action may first be heard of.
_AWAITED = 60
_MOST_KEPT = 50_000
_TABLE = """
CREATE TABLE IF NOT EXISTS sentences (key TEXT PRIMARY KEY, since REAL, until REAL, ours INTEGER);
CREATE INDEX IF NOT EXISTS sentences_since ON sentences (since);
"""


class Sentence(NamedTuple):
    since: float
    until: float
    ours: bool


class Ledger:
    def __init__(self) -> None:
        self.journal = Journal("twitch", tables=_TABLE)
        self._sentences: OrderedDict[str, Sentence] = OrderedDict()
        self._claimed: OrderedDict[int, None] = OrderedDict()
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._loading, self._loaded = asyncio.Lock(), False

    async def load(self) -> None:
        async with self._loading:
            if not self._loaded:
                rows = await self.journal.run(("SELECT * FROM sentences ORDER BY since",))
                self._sentences.update((key, Sentence(*rest)) for key, *rest in rows[-_MOST_KEPT:])
                self._loaded = True

    def turn(self, deed: Deed) -> asyncio.Lock:
        """Held while an action on this subject is on its way."""
        return self._turns.setdefault((deed.channel, deed.subject), asyncio.Lock())

    async def claim(self, deed: Deed, when: float) -> Attempt | None:
        """The attempt of ours that an action is the echo of, if any. Each attempt has one echo."""
        attempts = [one for one in await self.journal.attempts(deed) if _could_be(one, deed, when)]
        if deed.kind != "delete":  # a message is deleted once, but an account may be timed out again
            attempts = [one for one in attempts if one.id not in self._claimed]
        if not attempts:
            return None
        attempt = max(attempts, key=lambda one: (one.done, -one.id if one.done else one.id))
        refreshed(self._claimed, attempt.id, None, _MOST_KEPT)
        await self.journal.echoed([(attempt, when)])
        return attempt

    def sentence(self, channel: str, account: str) -> Sentence | None:
        found = self._sentences.get(digest(channel, account))
        return found if found and found.until > time.time() else None

    def note(self, deed: Deed, since: float, ours: bool) -> None:
        """Take in a ban, a timeout or their end. News can come out of order, so the longer one stands."""
        key = digest(deed.channel, deed.subject)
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
        key = digest(deed.channel, deed.subject)
        if deed.kind == "unban":
            await self.journal.note(("DELETE FROM sentences WHERE key = ?", key))
        elif deed.kind in ("timeout", "ban"):
            await self.journal.note(
                ("DELETE FROM sentences WHERE since < ?", since - LONGEST_TIMEOUT),
                ("REPLACE INTO sentences VALUES (?, ?, ?, ?)", key, *self._sentences[key]),
            )

    def spoke(self, channel: str, account: str) -> None:
        """Chat shows no unbans, but whoever can write is free."""
        if (known := self.sentence(channel, account)) and time.time() > known.since + timing.LATE:
            del self._sentences[digest(channel, account)]


def _could_be(attempt: Attempt, deed: Deed, when: float) -> bool:
    """Another process may have heard the same echo already."""
    if not attempt.lasts(deed.seconds) or (deed.moderator_id and not attempt.is_signed_as(deed)):
        return False
    if attempt.echo is None:
        return deed.kind == "delete" or time.time() < attempt.sent + _AWAITED
    return deed.kind == "delete" or abs(attempt.echo - when) < 1
