"""Storing mined terms as proposals, and withdrawing those whose evidence has gone."""

import time
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, select

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.model import Model
from comity.review.decisions import BY_PEOPLE
from comity.review.desk import Desk
from comity.review.learning.lessons import Lesson, is_abuse, unmoderated
from comity.review.learning.mining import FEWEST_AUTHORS, mine
from comity.review.queue import STANDING
from comity.store.database import upsert
from comity.store.schema import decisions, items, messages, term_examples, terms

_DECISIONS, _ORDINARY_MESSAGES = 1000, 4000
_MOST_MINED, _MOST_EXAMPLES = 20, 12
# With this many removals behind it, a proposal stays even when the chat has moved on.
_LASTING = 6


def propose(desk: Desk, base: Model, channel: str, lessons: Sequence[Lesson]) -> None:
    rules = desk.communities.moderator(channel).rules
    with desk.store.read() as connection:
        chat, before = unmoderated(connection, channel, _ORDINARY_MESSAGES), _examples(connection, channel)
    settled = Lexicon(desk.communities.terms(channel))
    names = channel, *rules.terms, *rules.allowed, *rules.emotes, *rules.streamers
    found = mine(base, settled, lessons[:_DECISIONS], chat, names)[:_MOST_MINED]
    if not found and not before:
        return
    with desk.store.write() as connection:
        mined = {_store(connection, channel, term, evidence) for term, evidence in found}
        _withdraw(connection, channel, mined)
        changed = _examples(connection, channel) != before
    if changed:
        desk.events.publish("settings", channel, action="propose terms")


def _examples(connection: Connection, channel: str) -> dict[int, set[int]]:
    """The open proposals, each with its messages."""
    query = select(terms.c.id, term_examples.c.message_id).outerjoin(term_examples)
    found = defaultdict[int, set[int]](set)
    for term_id, message_id in connection.execute(
        query.where(terms.c.channel == channel, terms.c.state == "proposed", terms.c.origin == "learned")
    ):
        found[term_id].update(filter(None, [message_id]))
    return found


def _store(connection: Connection, channel: str, term: Term, evidence: Sequence[Lesson]) -> int | None:
    """A term that has been decided on in the meantime stays as it is."""
    values = {key: getattr(term, key) for key in ("term", "norm", "origin", "state", "score", "parent")}
    put = upsert(connection, terms).values(channel=channel, created=time.time(), **values)
    put = put.on_conflict_do_update(
        index_elements=["channel", "term"], set_={"score": term.score}, where=terms.c.state == "proposed"
    )
    if term_id := connection.scalar(put.returning(terms.c.id)):
        firsts = {lesson.author: lesson for lesson in reversed(evidence)}.values()
        shown = list(dict.fromkeys(lesson.message for lesson in (*firsts, *evidence)))[:_MOST_EXAMPLES]
        stored = connection.scalars(select(messages.c.id).where(messages.c.id.in_(shown))).all()
        connection.execute(term_examples.delete().where(term_examples.c.term_id == term_id))
        if stored:
            connection.execute(
                term_examples.insert(), [{"term_id": term_id, "message_id": m} for m in stored]
            )
    return term_id


def _withdraw(connection: Connection, channel: str, mined: set[int | None]) -> None:
    removed = (
        select(messages.c.id, messages.c.account, items.c.norms, items.c.relabelled)
        .join_from(messages, items)
        .join(decisions)
        .where(STANDING, decisions.c.source.in_(BY_PEOPLE), decisions.c.action != "approve")
    )
    for term_id, examples in _examples(connection, channel).items():
        rows = connection.execute(removed.where(messages.c.id.in_(examples)))
        authors = {
            row.id: row.account or row.id for row in rows if not row.relabelled or is_abuse(row.norms.split())
        }
        if len(set(authors.values())) < FEWEST_AUTHORS or (term_id not in mined and len(authors) < _LASTING):
            connection.execute(terms.delete().where(terms.c.id == term_id))
        elif gone := examples - authors.keys():
            own = term_examples.delete().where(term_examples.c.term_id == term_id)
            connection.execute(own.where(term_examples.c.message_id.in_(gone)))
