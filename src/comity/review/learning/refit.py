"""Keeping a community's versions in step with its decisions: unlearning first, then a new candidate."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, select

from comity.chat.window import WINDOW_SECONDS
from comity.model.model import Model
from comity.review.desk import Desk
from comity.review.learning.correction import Correction
from comity.review.learning.lessons import Lesson, read_lessons, standing_marks, unmoderated
from comity.review.learning.trial import Outcome, Trial
from comity.review.learning.versions import EMPTIED, SHOWN, history
from comity.store import audit
from comity.store.schema_learning import model_versions as versions

ACTOR = "the learning loop"
FEWEST_DECISIONS, _FEWEST_HELD_BACK = 40, 5
# A further candidate needs this many new decisions, and this share of those that the last one had.
_FEWEST_NEW, _LEAST_GROWTH = 10, 0.1
_ORDINARY_MESSAGES, _ORDINARY_CHARACTERS = 2000, 300
_KEPT_USABLE, _KEPT_LISTED = 5, 30
_UNLEARNED = "A decision that it had learned from was undone, relabelled or erased."


class Refitting:
    """:param base: the server's model, with an encoder that remembers."""

    def __init__(self, desk: Desk, base: Model, channel: str, suggested: Mapping[str, str]) -> None:
        self._desk, self._base, self._channel, self._suggested = desk, base, channel, suggested

    def unlearn(self) -> None:
        """A version in use is fitted again without what has gone, and keeps its approval. Others go."""
        learned = self._desk.communities.learned(self._channel)
        for row, marks in self._stale():
            outcome, lessons = Outcome(None, "", {}), []
            if row.id in (version.id for version in learned if version):
                with self._desk.store.read() as connection:
                    lessons = read_lessons(connection, self._channel, self._suggested, row.newest)
                lessons = [one for one in lessons if one.held_back or one.mark in marks]
                outcome = self._try(lessons, None)
            values: dict[str, Any] = {"state": "dropped", "reason": _UNLEARNED, **EMPTIED}
            if outcome.correction:
                values = _weights(outcome.correction, lessons) | {"repairs": row.repairs + 1}
                values["figures"] = outcome.figures
            unchanged = (versions.c.id == row.id) & (versions.c.repairs == row.repairs)
            with self._desk.changing(ACTOR, "unlearn decisions", self._channel, version=row.id) as writing:
                writing.execute(
                    versions.update().where(unchanged, versions.c.state == "passed").values(values)
                )

    def _stale(self) -> list[tuple[Row[Any], set[int]]]:
        passed = select(*SHOWN, versions.c.marks).where(versions.c.state == "passed")
        with self._desk.store.read() as connection:
            if not (rows := connection.execute(passed.where(versions.c.channel == self._channel)).all()):
                return []
            standing = standing_marks(connection, self._channel, [(row.oldest, row.newest) for row in rows])
        marked = ((row, set(np.frombuffer(row.marks, "<u8").tolist())) for row in rows)
        return [(row, marks) for row, marks in marked if not marks <= standing]

    def learn(self, lessons: Sequence[Lesson]) -> None:
        """Try a new candidate, if there is enough that is new."""
        communities = self._desk.communities
        with self._desk.store.read() as connection:
            last = self._last(connection)
        if missing(lessons, last):
            return
        newest = communities.learned(self._channel).newest
        outcome = self._try(lessons, newest.correction if newest else None)
        values = {
            "channel": self._channel,
            "base": communities.base,
            "created": time.time(),
            "state": "passed" if outcome.correction else "refused",
            "reason": outcome.reason,
            "figures": outcome.figures,
            "oldest": lessons[-1].decision,
            "newest": lessons[0].decision,
            **(_weights(outcome.correction, lessons) if outcome.correction else {}),
        }
        with self._desk.store.change() as connection:
            if self._last(connection) != last:  # another server was quicker
                return
            added = connection.scalar(versions.insert().values(values).returning(versions.c.id))
            audit.record(connection, ACTOR, f"model {values['state']}", self._channel, version=added)
            self._prune(connection)
        communities.refresh()
        self._desk.events.publish("settings", self._channel, action="try model")

    def _last(self, connection: Connection) -> Row[Any] | None:
        return last_tried(connection, self._channel, self._desk.communities.base)

    def _try(self, lessons: Sequence[Lesson], in_use: Correction | None) -> Outcome:
        communities = self._desk.communities
        with self._desk.store.read() as connection:
            rows = unmoderated(connection, self._channel, _ORDINARY_MESSAGES, WINDOW_SECONDS)
        moderator, chat = (
            communities.moderator(self._channel),
            [row.text[:_ORDINARY_CHARACTERS] for row in rows],
        )
        return Trial(self._base, communities.effort, moderator, lessons, chat).run(in_use)

    def _prune(self, connection: Connection) -> None:
        """The newest approved versions stay, however many others follow."""
        rows = history(connection, self._channel)
        passed = [row for row in rows if row.state == "passed"]
        usable = {row.id for row in (*passed[:_KEPT_USABLE], *[row for row in passed if row.approver][:2])}
        values = {"state": "dropped", "reason": "Newer versions have replaced it.", **EMPTIED}
        old = versions.c.id.in_({row.id for row in passed} - usable)
        connection.execute(versions.update().where(old).values(values))
        connection.execute(
            versions.delete().where(versions.c.id.in_({row.id for row in rows[_KEPT_LISTED:]} - usable))
        )


def last_tried(connection: Connection, channel: str, base: str) -> Row[Any] | None:
    return next((row for row in history(connection, channel) if row.base == base), None)


def missing(lessons: Sequence[Lesson], last: Row[Any] | None) -> int:
    """About how many more decisions the next candidate needs."""
    held_back = sum(lesson.held_back for lesson in lessons)
    wanted = max(FEWEST_DECISIONS - len(lessons), _FEWEST_HELD_BACK - held_back, 0)
    if not last:
        return wanted
    new = sum(lesson.decision > last.newest for lesson in lessons)
    return max(wanted, max(_FEWEST_NEW, int(_LEAST_GROWTH * last.figures["decisions"])) - new)


def _weights(correction: Correction, lessons: Sequence[Lesson]) -> dict[str, Any]:
    marks = np.array([lesson.mark for lesson in lessons if not lesson.held_back], "<u8")
    return {"correction": correction.dumps(), "marks": marks.tobytes()}
