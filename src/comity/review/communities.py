"""Each channel's moderator, kept in step with its stored rules, terms, model, knowledge and watches."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from comity.chat.channel import Channel
from comity.errors import InputError
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model import folder as model_folder
from comity.model.scorer import Effort
from comity.moderator import Moderator
from comity.review.learning.correction import CorrectedModerator
from comity.review.learning.stored import Learned, Version, base_of, read_learned
from comity.rules.file import parse_rules
from comity.rules.norms import CHANNEL_NORMS
from comity.rules.rules import Rules
from comity.store import schema
from comity.store.database import Store
from comity.store.schema import EVERYWHERE

MOST_CHANNELS = 2000
CHANNEL_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.:@-]{0,99}"
_COUNT = select(func.count()).select_from(schema.channels)
_AMONG = select(schema.channels.c.name).where(schema.channels.c.name.in_(bindparam("names")))


def channel_name(written: str) -> str:
    if not re.fullmatch(CHANNEL_NAME, written):
        raise InputError("A channel's name has up to 100 letters, digits and the signs _ . : @ -")
    return written.lower()


def add_channels(connection: Connection, names: Iterable[str]) -> bool:
    """Store those that are missing, and return whether any was.

    A transaction that gives a registered channel something to hold calls this, since the channel may have
    been removed a moment ago, also by another server.
    """
    if missing := set(names) - {EVERYWHERE}:
        missing.difference_update(connection.scalars(_AMONG, {"names": list(missing)}).all())
    if missing:
        connection.execute(
            schema.channels.insert(), [{"name": one, "created": time.time()} for one in missing]
        )
    return bool(missing)


@dataclass
class _Stored:
    """The stored settings, by channel. `stamp` tells when they are out of date."""

    stamp: object = None
    expires: float = math.inf
    shared: Lexicon = field(default_factory=Lexicon)
    channels: dict[str, Row[Any]] = field(default_factory=dict)
    rules: dict[str, str | None] = field(default_factory=dict)
    terms: dict[str, list[Term]] = field(default_factory=lambda: defaultdict(list))
    watched: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    learned: dict[str, Learned] = field(default_factory=dict)


class Communities:
    """Channels with the same settings share one moderator, so that their messages are scored together.

    :param rules: the preset or file for wherever none are stored. By default, `twitch` for channels and
        `comments` for single texts.
    """

    def __init__(self, store: Store, rules: str | None, model: Path | None, effort: Effort) -> None:
        self._store, self.effort = store, effort
        #: Loaded once: its folder may be retrained while corrections that were fitted to it are in use.
        self.model = model_folder.load(model)
        self.base = base_of(self.model, effort)
        self.default_rules = rules
        #: All that an item or a term can be said to break.
        self.norms = (*self.model.names, *CHANNEL_NORMS)
        self._from_options = Moderator(rules, self.model, effort, Lexicon()).rules if rules else None
        self._stored = _Stored()
        self._built: dict[object, Moderator] = {}
        self._moderators: dict[str, Moderator] = {}
        self._channels: dict[str, Channel] = {}
        self._lock = RLock()
        self.refresh()

    def refresh(self) -> None:
        """Take up what has changed, also through another process, and drop the terms that have expired."""
        path = storage.user_path()
        stamp = self._store.revision(), path.exists() and path.stat().st_mtime_ns
        with self._lock:
            if stamp == self._stored.stamp and time.time() < self._stored.expires:
                return
            with self._store.read() as connection:
                stored = _read(connection, stamp)
                stored.learned = read_learned(connection, self.base, self._stored.learned)
            self._stored = stored
            # Channels can be removed, also by a restore.
            self._channels = {name: c for name, c in self._channels.items() if name in self._stored.channels}
            self._moderators = {name: self._shared(name) for name in (EVERYWHERE, *self._channels)}
            self._built = {
                key: built for key, built in self._built.items() if built in self._moderators.values()
            }
            for channel in self._channels.values():
                self._set_up(channel)

    def moderator(self, name: str = EVERYWHERE) -> Moderator:
        if found := self._moderators.get(name):
            return found
        with self._lock:
            return self._shared(name)

    def plain(self, rules: Rules, version: Version | None = None) -> Moderator:
        """A moderator that no stored terms or rules bear on. By default it has the server's model."""
        return self._with(rules, Lexicon(), version)

    def learned(self, name: str) -> Learned:
        """A channel has only what it has learned itself."""
        return self._stored.learned.get(name, Learned())

    def trying(self, name: str, changed: str, text: str | None) -> Moderator:
        """A channel's moderator as it would be if it or the server, `changed`, had other rules or none."""
        return self._build(name, _in_force(self._stored.rules | {changed: text}, name))

    def channel(self, name: str) -> Channel:
        """The live channel. A new name is added to the store."""
        while not (found := self._channels.get(name)):  # it can be removed at any moment
            self.register(name := channel_name(name))
            with self._lock:
                if name in self._stored.channels and name not in self._channels:
                    self._moderators[name] = self._shared(name)
                    self._channels[name] = self._set_up(Channel(name, self._moderators[name]))
        return found

    def register(self, name: str) -> None:
        if name == EVERYWHERE or name in self._stored.channels:
            return
        with self._store.write() as connection:
            is_new = add_channels(connection, [channel_name(name)])
            if is_new and connection.execute(_COUNT).scalar_one() > MOST_CHANNELS:
                raise InputError(
                    f"This server has its limit of {MOST_CHANNELS:,} channels. An admin can remove some."
                )
            row = connection.execute(select(schema.channels).where(schema.channels.c.name == name)).one()
        with self._lock:
            self._stored.channels.setdefault(name, row)

    def _set_up(self, channel: Channel) -> Channel:
        row = self._stored.channels[channel.name]
        channel.live, channel.watched = row.live, frozenset(self._stored.watched.get(channel.name, ()))
        channel.use(self._moderators[channel.name], row.knowledge)
        if channel.category != row.category:
            channel.category = row.category
        return channel

    def terms(self, name: str) -> tuple[Term, ...]:
        """All that have been decided on and that bear on a channel."""
        own = self._stored.terms.get(name, ()) if name != EVERYWHERE else ()
        return (*self._stored.shared, *self._stored.terms.get(EVERYWHERE, ()), *own)

    def _shared(self, name: str) -> Moderator:
        rules = _in_force(self._stored.rules, name)
        key = name == EVERYWHERE, rules, self.terms(name), self.learned(name)
        if key not in self._built:
            self._built[key] = self._build(name, rules)
        return self._built[key]

    def _build(self, name: str, text: str | None) -> Moderator:
        preset = "comments" if name == EVERYWHERE else "twitch"
        if text is None:
            rules = self._from_options or Rules.preset(preset, self.model.targets)
        else:
            rules = parse_rules(text, "rules", self.model)
        return self._with(rules, Lexicon(self.terms(name)), self.learned(name).under(rules))

    def _with(self, rules: Rules, lexicon: Lexicon, version: Version | None) -> Moderator:
        if version:
            return CorrectedModerator(rules, self.model, self.effort, lexicon, version.correction)
        return Moderator(rules, self.model, self.effort, lexicon)


def _in_force(rules: dict[str, str | None], name: str) -> str | None:
    return rules.get(EVERYWHERE) if rules.get(name) is None else rules[name]


def _read(connection: Connection, stamp: object) -> _Stored:
    stored, now = _Stored(stamp, shared=storage.load_user()), time.time()
    stored.channels = {row.name: row for row in connection.execute(select(schema.channels))}
    newest = select(func.max(schema.rules.c.id)).group_by(schema.rules.c.channel)
    in_force = connection.execute(select(schema.rules).where(schema.rules.c.id.in_(newest)))
    stored.rules = {row.channel: row.text for row in in_force}
    decided = select(schema.terms).where(schema.terms.c.state != "proposed").order_by(schema.terms.c.id)
    for row in connection.execute(decided):
        if (until := math.inf if row.until is None else row.until) > now:
            stored.terms[row.channel].append(Term(row.term, row.norm, row.origin, row.state, row.parent))
            stored.expires = min(stored.expires, until)
    for row in connection.execute(select(schema.watches)):
        stored.watched[row.channel].add(row.account)
    return stored
