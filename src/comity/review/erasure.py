"""Erasing a person: their messages, their watches, and their name in what others wrote."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, false, or_, select, true

from comity.errors import InputError, StoreError
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import spelling
from comity.model import folder as model_folder
from comity.review.items import drop_merged, recount
from comity.review.retention import release
from comity.store import audit
from comity.store.columns import storable
from comity.store.database import Store
from comity.store.schema import messages, term_examples, watches

_BLANK = "█"
_ROWS_AT_ONCE = 1000


@dataclass
class Erased:
    """:param items: those that had no other message, and went with their decisions."""

    messages: int = 0
    items: int = 0
    examples: int = 0
    watches: int = 0
    mentions: int = 0


class _Names:
    """A person's names and ids, and the patterns that find them."""

    def __init__(self, names: Collection[str]) -> None:
        self.known = set(map(_plain, names))
        written = self.known | {name.removeprefix("@") for name in names}
        self.mention, self.bare = _any_of(written, "@"), _any_of(written)
        #: A verdict spells a name without its accents and underscores.
        self.spelled = _any_of({*written, *map(spelling, written)})


def _any_of(names: set[str], prefix: str = "") -> re.Pattern[str]:
    anyone = "|".join(map(re.escape, sorted(names - {""}, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w){prefix}(?:{anyone})(?!\w)", re.IGNORECASE)


def _blanked(names: re.Pattern[str], text: str) -> str:
    """Letter for letter, so that offsets stay right."""
    return names.sub(lambda found: _BLANK * len(found[0]), text)


def erase_person(store: Store, name: str, channel: str | None, actor: str) -> Erased:
    """:param name: a name or an account's id, in any case."""
    if not (wanted := _plain(storable(name))):
        raise InputError("Give the name or the account id of the person to erase.")
    with store.read() as connection:
        accounts, names = _identify(connection, wanted, channel)
    return _erase(store, messages.c.account.in_(accounts), accounts, _Names(names), channel, actor)


def erase_comment(store: Store, comment_id: str, channel: str | None, actor: str) -> Erased:
    """Erase one comment that a site sent as feedback."""
    stored_id = f"feedback:{storable(comment_id).removeprefix('feedback:')}"
    named = (messages.c.source == "feedback") & (messages.c.external_id == stored_id)
    with store.read() as connection:
        sites = connection.scalars(select(messages.c.channel).where(named, _within(messages, channel))).all()
    if len(sites) > 1:
        listed = ", ".join(map(repr, sorted(sites)))
        raise InputError(f"There is a comment with this id in each of {listed}. Choose one with --channel.")
    return _erase(store, named, (), _Names(()), channel, actor)


def _erase(
    store: Store,
    theirs: ColumnElement[bool],
    accounts: Collection[str],
    names: _Names,
    channel: str | None,
    actor: str,
) -> Erased:
    """The long searches hold up no writer. Their messages go last, so that a second run can finish."""
    theirs, erased = theirs & _within(messages, channel), Erased()
    others = ~theirs & _within(messages, channel)
    with store.read() as connection:
        erased.examples = _erase_examples(connection.scalars(select(messages.c.text).where(theirs)), names)
        newest = connection.scalar(select(messages.c.id).order_by(messages.c.id.desc()).limit(1)) or 0
        mentions = list(_mentions(connection, others, names))
    with store.change() as connection:
        mentions += _mentions(connection, others & (messages.c.id > newest), names)
        erased.mentions = sum(_blank(connection, message_id, names) for message_id in mentions)
        held = select(messages.c.item_id).where(theirs, messages.c.item_id.is_not(None)).distinct()
        item_ids = connection.scalars(held).all()
        release(connection, item_ids)
        evidence = term_examples.c.message_id.in_(select(messages.c.id).where(theirs))
        erased.examples += connection.execute(term_examples.delete().where(evidence)).rowcount
        erased.messages = connection.execute(messages.delete().where(theirs)).rowcount
        erased.items = len(recount(connection, item_ids))
        drop_merged(connection)
        watched = watches.delete().where(watches.c.account.in_(accounts), _within(watches, channel))
        erased.watches = connection.execute(watched).rowcount
        audit.record(connection, actor, "erase", channel or "", **vars(erased))
    if not store.scrub():
        raise StoreError(
            f"The rows are deleted, but another program is reading {store.name}, so its log still holds "
            "their bytes. Run this command again when that has finished."
        )
    return erased


def _plain(name: str) -> str:
    return name.strip().removeprefix("@").casefold()


def _within(table: Table, channel: str | None) -> ColumnElement[bool]:
    return true() if channel is None else table.c.channel == channel


def _identify(connection: Connection, wanted: str, channel: str | None) -> tuple[set[str], set[str]]:
    """The accounts meant, and all that they have been called. SQLite can fold the case of ASCII alone."""

    def people(*accounts: str) -> Iterator[Any]:
        for table in (messages, watches):
            query = select(table.c.account, table.c.author, table.c.channel).where(_within(table, channel))
            query = query.where(table.c.account.in_(accounts)) if accounts else query
            yield from connection.execute(query.distinct().execution_options(yield_per=_ROWS_AT_ONCE))

    found = [row for row in people() if wanted in (_plain(row.account), _plain(row.author))]
    # An account with no id goes by its name.
    with_ids = [row for row in found if _plain(row.account) != _plain(row.author)]
    if by_id := [row for row in with_ids if _plain(row.account) == wanted]:
        found = by_id
    elif len({row.account for row in with_ids}) > 1:
        listed = ", ".join(sorted({f"{row.account} (in {row.channel})" for row in with_ids}))
        raise InputError(f"Several accounts have this name: {listed}. Give the id of one.")
    accounts = {row.account for row in found}
    known = list(people(*accounts)) if accounts else []
    _check_same_person(known, {row.channel for row in found})
    return accounts, {wanted, *accounts, *(row.author for row in known)}


def _check_same_person(known: Sequence[Row[Any]], channels: set[str]) -> None:
    """Each site numbers its own accounts, so beyond these channels an id may be someone else's."""
    names = {_plain(row.author) for row in known if row.channel in channels}
    theirs = {row.channel for row in known if _plain(row.author) in names}
    if other := next((row for row in known if row.channel not in theirs), None):
        raise InputError(
            f"In {other.channel}, their id {other.account} is that of {other.author}. If that is the same "
            "person, give the id. If not, add --channel."
        )


def _mentions(connection: Connection, others: ColumnElement[bool], names: _Names) -> Iterator[int]:
    addressed = or_(messages.c.text.contains("@"), messages.c.reply_to.is_not(None))
    query = select(messages.c.id, messages.c.text, messages.c.reply_to)
    query = query.where(others, addressed if names.known else false())
    for row in connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)):
        if names.mention.search(row.text) or (row.reply_to and _plain(row.reply_to) in names.known):
            yield row.id


def _blank(connection: Connection, message_id: int, names: _Names) -> bool:
    """Return False if the message has expired in the meantime."""
    if not (row := connection.execute(select(messages).where(messages.c.id == message_id)).first()):
        return False
    text = _blanked(names.bare, row.text)
    for span in row.verdict["spans"]:
        place = slice(span["start"], span["end"])
        span["term"] = _blanked(
            names.spelled, span["term"] if text[place] == row.text[place] else text[place]
        )
    for cause in row.verdict["causes"]:
        if cause["kind"] != "score":
            cause.update({key: _blanked(names.spelled, cause[key]) for key in ("name", "detail")})
    reply_to = None if _plain(row.reply_to or "") in names.known else row.reply_to
    changed = messages.update().where(messages.c.id == message_id)
    connection.execute(changed.values(text=text, reply_to=reply_to, verdict=row.verdict))
    return True


def _erase_examples(texts: Iterator[str], names: _Names) -> int:
    """The user's lexicon keeps passages of folded text, with no author. So they are known by their words."""
    user = storage.load_user()
    if not (passages := {example: spelling(example) for term in user for example in term.examples}):
        return 0
    folder = model_folder.load().folder(user.only("active"))
    gone = {example for example in passages if names.mention.search(example)}
    for text in texts:
        said = f" {spelling(text)} \n {spelling(folder.fold(text).text)} "
        gone.update(example for example, words in passages.items() if f" {words} " in said)
    if gone:
        storage.change_user(
            lambda terms: Lexicon(
                replace(term, examples=tuple(kept for kept in term.examples if kept not in gone))
                for term in terms
            )
        )
    return len(gone)
