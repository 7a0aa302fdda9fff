"""A community's own terms: those that its moderators add, and those proposed to them."""

import time
from collections import defaultdict
from typing import Any

from sqlalchemy import select

from comity.errors import NotFound
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.overlay import undisguised
from comity.lexicon.terms import State, Term
from comity.review.channels import recent_rows
from comity.review.desk import Desk
from comity.rules.norms import check_norm
from comity.store import messages as stored
from comity.store.database import upsert
from comity.store.schema import messages, term_examples, terms

MESSAGES_SEARCHED = 20_000
_MATCHES_SHOWN = 50


def list_terms(desk: Desk, channel: str | None = None, state: State | None = None) -> list[dict[str, Any]]:
    """The newest first, each with the messages that are its evidence."""
    wanted = [
        column == value
        for column, value in ((terms.c.channel, channel), (terms.c.state, state))
        if value is not None
    ]
    evidence = select(term_examples.c.term_id, messages).join_from(term_examples, messages).join(terms)
    with desk.store.read() as connection:
        examples = defaultdict(list)
        for row in connection.execute(evidence.where(*wanted).order_by(messages.c.id)):
            examples[row.term_id].append(stored.as_json(row))
        rows = connection.execute(select(terms).where(*wanted).order_by(terms.c.id.desc())).mappings()
        return [dict(row) | {"examples": examples[row["id"]]} for row in rows]


def set_term(
    desk: Desk,
    channel: str,
    written: str,
    state: State,
    actor: str,
    norm: str | None = None,
    until: float | None = None,
) -> dict[str, Any]:
    """Add a term or decide on one. A proposal keeps its origin, its evidence and, unless told, its norm."""
    term, now = _spelled(desk, channel, written), time.time()
    values: dict[str, Any] = {"state": state, "until": until, "decided": now}
    if norm:
        values["norm"] = check_norm(norm, desk.communities.norms)
    with desk.changing(actor, f"set term {state}", channel, term=term.term) as connection:
        new = {"channel": channel, "term": term.term, "norm": term.norm, "origin": "user", "created": now}
        put = upsert(connection, terms).values(new | values)
        put = put.on_conflict_do_update(index_elements=["channel", "term"], set_=values)
        return dict(connection.execute(put.returning(terms)).mappings().one())


def remove_term(desk: Desk, term_id: int, actor: str) -> None:
    with desk.store.read() as connection:
        if not (row := connection.execute(select(terms).where(terms.c.id == term_id)).first()):
            raise NotFound(f"There is no term {term_id}.")
    with desk.changing(actor, "remove term", row.channel, term=row.term) as connection:
        connection.execute(terms.delete().where(terms.c.id == term_id))


def past_matches(desk: Desk, channel: str, written: str) -> dict[str, Any]:
    """The recent messages that a term would match, disguised spellings included, the newest first."""
    term = _spelled(desk, channel, written)
    with desk.store.read() as connection:
        rows = recent_rows(connection, channel, MESSAGES_SEARCHED)
    folded = desk.communities.moderator(channel).model.folder([term]).fold_many([row.text for row in rows])
    found = [row for row, holds in zip(rows, Lexicon([term]).found_in(folded), strict=True) if holds]
    shown = found[: -_MATCHES_SHOWN - 1 : -1]
    return {
        "term": term.term,
        "searched": len(rows),
        "total": len(found),
        "messages": list(map(stored.as_json, shown)),
    }


def _spelled(desk: Desk, channel: str, written: str) -> Term:
    return Term(undisguised(written, desk.communities.moderator(channel).folder))
