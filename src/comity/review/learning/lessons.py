"""What people's decisions say about their messages' scores."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Row, Select, func, or_, select

from comity.review.decisions import BY_PEOPLE
from comity.review.queue import STANDING
from comity.rules.norms import ABUSE, DESCRIPTIVE
from comity.store.schema import decisions, items, messages
from comity.text.digest import digest

_MOST_DECISIONS, _MOST_CHARACTERS = 4000, 600_000
_TEXT = func.substr(messages.c.text, 1, 1000).label("text")
_TOXIC = frozenset((*ABUSE, "profanity", "nsfw"))
_NO_CAUSES = (*DESCRIPTIVE, "incivility", "learned_all")
# From these scores, abuse or another norm explains a removal that names none.
_HINT_OF_ABUSE, _SIGN_OF_ANOTHER = 0.2, 0.5


@dataclass(frozen=True)
class Lesson:
    """One decision, with its item's first message.

    :param mark: changes when the item is relabelled or that message is erased.
    :param author: the account, whose shown name is `name`.
    :param abusive: whether it was removed, and not for spam or the like.
    """

    decision: int
    mark: int
    message: int
    author: str
    name: str
    text: str
    size: int
    approved: bool
    abusive: bool
    labels: dict[str, float]

    @property
    def held_back(self) -> bool:
        """This goes by the text, so that no version ever learns from a text that another is tried on."""
        return digest(self.text) % 5 == 0


def _standing(channel: str) -> Select[Any]:
    own = messages.alias()
    first = select(func.min(own.c.id)).where(own.c.item_id == items.c.id).correlate(items).scalar_subquery()
    return (
        select(decisions.c.id, items.c.norms, items.c.relabelled, messages.c.id.label("message"), _TEXT)
        .join_from(decisions, items)
        .join(messages, messages.c.id == first)
        .where(decisions.c.channel == channel, STANDING, decisions.c.source.in_(BY_PEOPLE))
    )


def _mark(row: Row[Any]) -> int:
    return digest(f"{row.id} {row.message} {row.relabelled} {row.norms} {row.text}")


def standing_marks(connection: Connection, channel: str, ranges: Iterable[tuple[int, int]]) -> set[int]:
    """:param ranges: of decisions' ids."""
    within = or_(*(decisions.c.id.between(*ends) for ends in ranges))
    return set(map(_mark, connection.execute(_standing(channel).where(within))))


def read_lessons(
    connection: Connection, channel: str, suggested: Mapping[str, str], newest: int | None = None
) -> list[Lesson]:
    """The newest first. A wave is one lesson, however many items it took.

    :param suggested: our score for each name under which sites suggest one.
    """
    query = _standing(channel).add_columns(
        *(decisions.c.action, decisions.c.scores, items.c.wave, items.c.size),
        *(messages.c.account, messages.c.author, messages.c.verdict),
    )
    query = query if newest is None else query.where(decisions.c.id <= newest)
    found: dict[object, Lesson] = {}
    for row in connection.execute(query.order_by(decisions.c.id.desc()).limit(_MOST_DECISIONS)):
        found.setdefault(row.wave or row.verdict.get("wave") or row.id, _lesson(row, suggested))
    sizes = accumulate(len(lesson.text) for lesson in found.values())
    return [lesson for lesson, size in zip(found.values(), sizes, strict=True) if size <= _MOST_CHARACTERS]


def _lesson(row: Row[Any], suggested: Mapping[str, str]) -> Lesson:
    approved, norms = row.action == "approve", set(row.norms.split()) - {"incivility"}
    if labels := {suggested[name]: score for name, score in (row.scores or {}).items() if name in suggested}:
        abusive = not approved and any(labels.get(name, 0) >= 0.5 for name in (*DESCRIPTIVE, *ABUSE))
    elif approved:
        cleared = {"toxicity", *ABUSE, *row.verdict["violations"]} - (norms if row.relabelled else set())
        labels, abusive = dict.fromkeys(cleared, 0.0), False
    else:
        labels, abusive = _of_removal(norms, row.relabelled, row.verdict), is_abuse(norms)
    # A site does not say who wrote a comment.
    author = row.account or f" {row.message}"
    return Lesson(
        row.id, _mark(row), row.message, author, row.author, row.text, row.size, approved, abusive, labels
    )


def is_abuse(norms: Iterable[str]) -> bool:
    """Whether a removal for these norms may have been for abuse."""
    named = set(norms) - {"incivility"}
    return not named or not named.isdisjoint(_TOXIC)


def _of_removal(norms: set[str], relabelled: bool, verdict: dict[str, Any]) -> dict[str, float]:
    """A removal says nothing of the norms that it does not name, unless a moderator took them away."""
    scores, labels = verdict["scores"], dict.fromkeys(norms, 1.0)
    if relabelled:
        labels = dict.fromkeys(verdict["violations"], 0.0) | labels
    elif not norms and scores[likeliest := max(ABUSE, key=scores.get)] >= _HINT_OF_ABUSE:
        labels = {likeliest: 1.0}
    elif not norms:
        norms = {name for name in scores if scores[name] >= _SIGN_OF_ANOTHER and name not in _NO_CAUSES}
    return labels | ({"toxicity": 1.0} if is_abuse(norms) else {})


def unmoderated(connection: Connection, channel: str, limit: int, age: float = 0) -> list[Row[Any]]:
    """The newest chat that neither Comity nor anyone else has objected to in `age` seconds."""
    query = select(messages.c.author, messages.c.emotes, _TEXT, messages.c.item_id).where(
        messages.c.channel == channel, messages.c.received <= time.time() - age
    )
    rows = connection.execute(query.order_by(messages.c.id.desc()).limit(limit))
    return [row for row in rows if row.item_id is None]
