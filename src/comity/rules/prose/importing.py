"""A panel of rules as a rules file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from comity.errors import InputError
from comity.lexicon.terms import spelling
from comity.rules.prose.clauses import QUOTATION, Clause, clauses
from comity.rules.prose.panel import Sentence, sentences
from comity.rules.prose.placing import Setting, place
from comity.rules.prose.punishments import Stated
from comity.rules.prose.vocabulary import EMPTY, words
from comity.rules.rules import PRESETS
from comity.rules.template import Entry, rules_file

MAX_PROSE_CHARACTERS = 20_000
_LONGEST_SENTENCE = 500
_HEADING = EMPTY | words(
    "following these things words phrases terms topics what whats house general guidelines welcome read do "
    "dos list"
)
_OFFENDING = _HEADING | words(
    "break breaks breaking broken breakers rulebreakers violating violation violations violators offenders "
    "failure follow comply doing otherwise anyone who"
)
_PROVISO = re.compile(
    r"\b(?:but|however|(?:al)?though|long as|if|just|only|not|first|provided)\b|n.t\b", re.I
)
_AGE = re.compile(r"\b(?:1[3-9]|21) ?\+|\b(?:under|over|least) (?:1[3-9]|21)\b|\b(?:minors|underage)\b", re.I)


class Unplaced(NamedTuple):
    """A sentence that the file does not follow, in whole or in part."""

    sentence: str
    reason: str

    def __str__(self) -> str:
        return f"{self.sentence} ({self.reason})"


# Settings, each with the sentence that it came from.
_Sourced = list[tuple[Setting, str]]


def import_rules(prose: str, preset: str = "twitch") -> tuple[str, list[Unplaced]]:
    """The text of a rules file, and what could not be placed in it. No punishment is switched on."""
    if preset not in PRESETS:
        raise InputError(f"{preset!r} is no preset. Use {', '.join(PRESETS)}.")
    entries, unplaced = read_panel(prose)
    notes = ["These rules were not placed. Add them below, or leave them to your moderators:"]
    notes += [f"- {one}" for one in unplaced]
    return rules_file(preset, entries, notes if unplaced else ()), unplaced


def read_panel(prose: str) -> tuple[list[Entry], list[Unplaced]]:
    if len(prose) > MAX_PROSE_CHARACTERS:
        raise InputError(f"The rules are over the limit of {MAX_PROSE_CHARACTERS:,} characters.")
    reader = _Reader()
    for sentence in sentences(prose):
        reader.read(sentence)
    alike = defaultdict(list)
    for setting, source in reader.settings:
        term = setting.table == "terms" and spelling(setting.value)
        alike[setting.table, setting.key, term].append((setting, source))
    entries = [entry for group in alike.values() if (entry := _settled(group, reader.unplaced))]
    return [*entries, *_ladder_actions(entries)], list(dict.fromkeys(reader.unplaced))


class _Reader:
    """A heading such as "Not allowed:" governs the list under it, and a punishment the rule before it."""

    def __init__(self) -> None:
        self.settings: _Sourced = []
        self.unplaced: list[Unplaced] = []
        self._heading = Clause([])
        self._governed = False
        self._last: list[Setting] = []

    def read(self, sentence: Sentence) -> None:
        if sentence.opens:
            self._last = []
        if sentence.opens == "paragraph" and self._governed:
            self._heading = Clause([])
        text = sentence.text
        if len(text) > _LONGEST_SENTENCE or text.endswith("?"):
            self.unplaced.append(
                Unplaced(text, "a question" if text.endswith("?") else "too long for one rule")
            )
            return
        found = clauses(text)
        if len(found) == 1 and _is_heading(found[0], text):
            self._heading, self._governed = Clause([]) if text[-1] in ".!" else found[0], False
            return
        if text.endswith(":"):
            self._heading = Clause([])
        self._governed = True
        self._place([self._governing(clause, sentence.mark) for clause in found], text)

    def _governing(self, clause: Clause, mark: bool | None) -> Clause:
        clause = replace(clause, stated=clause.stated or self._heading.stated)
        if clause.allows is not None or clause.condition:
            return clause
        return replace(clause, allows=self._heading.allows if mark is None else mark, implied=True)

    def _place(self, found: list[Clause], text: str) -> None:
        settings, left = list[Setting](), list[str]()
        for clause in found:
            placed, rest = self._take(clause, of_rules="rule" in text.lower())
            settings, left = settings + placed, left + rest
        if left and _PROVISO.search(text):
            # "Links are fine, but ask first" allows nothing. The usual proviso on swearing is harassment.
            settings = [one for one in settings if one.value is not False or one.table == "norms.profanity"]
        self.settings += [(setting, text) for setting in settings]
        if not settings:
            reason = "chat does not show anyone's age" if _AGE.search(text) else "no setting fits"
            self.unplaced.append(Unplaced(text, reason))
        elif left:
            self.unplaced.append(Unplaced(text, f"in part; left out: {_readable(left, found[0].quotes)}"))

    def _take(self, clause: Clause, of_rules: bool) -> tuple[list[Setting], list[str]]:
        settings, left = place(clause)
        idle = _OFFENDING | {"if"} if of_rules else _OFFENDING
        if settings or not (clause.stated and _holds_only(clause, idle)):
            self._last = settings
            return [*settings, *_punished(settings, clause.stated)], left
        if self._last and not of_rules:
            return list(_punished(self._last, clause.stated)), []
        return [Setting("penalties", "steps", list(map(str, clause.stated)))], []


def _holds_only(clause: Clause, idle: frozenset[str]) -> bool:
    return idle.issuperset(re.findall(r"[\w§]+", " ".join([*clause.items, clause.rest, clause.condition])))


def _is_heading(clause: Clause, text: str) -> bool:
    return _holds_only(clause, _HEADING) and (text.endswith(":") or not clause.stated)


def _readable(left: list[str], quotes: list[str]) -> str:
    text = re.sub(r"¤\d+", "...", ", ".join(left).replace("+", ", "))
    return re.sub(QUOTATION, lambda name: f'"{quotes[int(name[0][1:])]}"', text)


def _punished(settings: list[Setting], stated: Stated) -> Iterator[Setting]:
    tables = [table for setting in settings if stated and (table := _punishable(setting))]
    yield from (Setting(table, "action", "penalty" if stated[1:] else str(stated[0])) for table in tables)
    if tables and stated[1:]:
        yield Setting("penalties", "steps", list(map(str, stated)))


def _punishable(setting: Setting | Entry) -> str | None:
    """The table that holds the action of a rule that a setting switches on."""
    if setting.table == "terms":
        return f"terms.{spelling(setting.value)}"
    return setting.table if setting.key == "enabled" and setting.value else None


def _settled(group: _Sourced, unplaced: list[Unplaced]) -> Entry | None:
    """One entry for the settings of one key. Of two that clash, the ban stands, and else the first."""
    firm = [setting for setting, _ in group if not setting.weak]
    table, key, value, _ = (firm or [group[0][0]])[0]
    if key in ("links", "languages", "exempt"):
        if not firm:
            unplaced += [Unplaced(source, f"no other rule limits the {key}") for _, source in group]
            return None
        value, agreed = list(dict.fromkeys(item for one, _ in group for item in one.value)), group
    else:
        value = any(setting.value for setting in firm or [group[0][0]]) if key == "enabled" else value
        agreed = [(one, source) for one, source in group if one.value == value or table == "terms"]
        clashing = (source for one, source in group if not one.weak and (one, source) not in agreed)
        unplaced += [Unplaced(source, f"it clashes with: {agreed[0][1]}") for source in clashing]
    notes = tuple(dict.fromkeys(f"From: {source}" for _, source in agreed))
    return Entry(table, key, value, notes, live=key not in ("action", "steps"))


def _ladder_actions(entries: list[Entry]) -> Iterator[Entry]:
    """A ladder for all the rules works only on those whose action it is."""
    ladder = next((entry for entry in entries if entry.key == "steps"), None)
    own = {entry.table: entry.value for entry in entries if entry.key == "action"}
    if ladder and "penalty" not in own.values():
        for table in filter(None, map(_punishable, entries)):
            if table not in own and table != "norms.self_harm":
                yield Entry(table, "action", "penalty", ladder.notes, live=False)
