"""Deciding which community learns next, and how often."""

import time
from collections.abc import Mapping
from threading import Lock

from sqlalchemy import Connection, Table, func, select

from comity.review.decisions import BY_PEOPLE
from comity.review.desk import Desk
from comity.review.learning.encodings import remembering
from comity.review.learning.lessons import read_lessons
from comity.review.learning.proposals import propose
from comity.review.learning.refit import ACTOR, Refitting
from comity.store.schema import audit, channels, decisions, messages

# New chat alone seldom changes what is learned, so it wakes a community only this often.
_CHAT_SECONDS = 300
# After a round, the loop rests for as long as that took, and its community for this many times as long.
_REST = 4
_STEP_SECONDS = 0.5
# While chat is busy, a step is shorter and the loop's rest is this many times as long as the step.
_BUSY_STEP_SECONDS, _BUSY_REST = 0.05, 9


class Loop:
    """:param suggested: our score for each name under which sites suggest one."""

    def __init__(self, desk: Desk, suggested: Mapping[str, str] | None = None) -> None:
        self._desk, self.suggested = desk, suggested or {}
        self._base = remembering(desk.communities.model)
        self._seen: dict[Table, int] = {}
        self._due: dict[str, None] = {}
        self._resting: dict[str, float] = {}
        self._rested = self._chat_due = 0.0
        self._working = Lock()

    def step(self, busy: bool = False) -> None:
        """Give a round to communities with something new, those that have waited longest first.

        :param busy: whether so much chat is coming in that a round slows its verdicts.
        """
        seconds, rest = (_BUSY_STEP_SECONDS, _BUSY_REST) if busy else (_STEP_SECONDS, 1)
        if (started := time.monotonic()) < self._rested:
            return
        with self._desk.store.read() as connection:
            self._due |= dict.fromkeys(self._woken(connection, started))
        for channel in [name for name in self._due if self._resting.get(name, 0) <= started]:
            del self._due[channel]
            began = time.monotonic()
            self.round(channel)
            now = time.monotonic()
            self._resting[channel], self._rested = now + _REST * (now - began), now + rest * (now - started)
            if now - started > seconds:
                break

    def round(self, channel: str) -> None:
        """Unlearn what was taken back, propose terms and try a candidate, on this community's data alone."""
        with self._working:
            self._desk.communities.refresh()
            refitting = Refitting(self._desk, self._base, channel, self.suggested)
            refitting.unlearn()
            with self._desk.store.read() as connection:
                lessons = read_lessons(connection, channel, self.suggested)
            propose(self._desk, self._base, channel, lessons)
            refitting.learn(lessons)

    def _woken(self, connection: Connection, now: float) -> set[str]:
        """The audit log tells of undoing, relabelling and erasing. At the start, all may have been missed."""
        newest = {
            table: connection.scalar(select(func.max(table.c.id))) or 0
            for table in (decisions, audit, messages)
        }
        seen, self._seen = self._seen, newest
        everyone = select(channels.c.name)
        if not seen or newest[audit] < seen[audit]:  # or after a restore
            return {"", *connection.scalars(everyone)}
        decided = select(decisions.c.channel).where(decisions.c.source.in_(BY_PEOPLE))
        woken = set(connection.scalars(decided.where(decisions.c.id > seen[decisions]).distinct()))
        done = select(audit.c.channel, audit.c.action).where(audit.c.id > seen[audit]).distinct()
        for channel, action in connection.execute(done.where(audit.c.actor != ACTOR)).all():
            woken.update(["", *connection.scalars(everyone)] if action in ("erase", "restore") else [channel])
        if now < self._chat_due:
            self._seen[messages] = seen[messages]
        else:
            self._chat_due = now + _CHAT_SECONDS
            said = select(messages.c.channel).where(messages.c.id > seen[messages])
            woken.update(connection.scalars(said.distinct()))
        return woken
