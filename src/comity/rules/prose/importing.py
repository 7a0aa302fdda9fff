"""A panel of rules as a rules file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from comity.errors import InputError
from comity.lexicon.terms import spelling
from comity.rules.prose.clauses import Clause, clauses
from comity.rules.prose.panel import Sentence, sentences
from comity.rules.prose.placing import Setting, place
from comity.rules.prose.punishments import Stated
from comity.rules.prose.vocabulary import EMPTY
from comity.rules.rules import PRESETS
from comity.rules.template import Entry, rules_file

MAX_PROSE_CHARACTERS = 20_000
_LONGEST_SENTENCE = 500
_HEADING = EMPTY | {
    "following", "these", "things", "words", "phrases", "terms", "topics", "what", "whats", "house", "general",
    "guidelines", "welcome", "read", "do", "dos", "list",
}  # fmt: skip
_OFFENDING = _HEADING | {
    "break", "breaking", "broken", "violating", "violation", "violations", "violators", "offenders", "if",
    "failure", "follow", "comply", "rulebreakers", "breakers", "doing", "otherwise", "anyone", "who", "breaks",
}  # fmt: skip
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
    notes = ["Not placed. Moderators must watch for these themselves, or you can add them below:"]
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
        if len(sentence.text) > _LONGEST_SENTENCE:
            self.unplaced.append(Unplaced(sentence.text, "too long to read as one rule"))
            return
        found = clauses(sentence.text)
        if len(found) == 1 and _is_heading(found[0], sentence.text):
            self._heading, self._governed = found[0], False
            return
        if sentence.text.endswith(":"):
            self._heading = Clause([])
        before, self._governed = len(self.settings), True
        left = [
            words
            for clause in found
            for words in self._take(self._governing(clause, sentence), sentence.text)
        ]
        if len(self.settings) == before:
            reason = "chat does not show anyone's age" if _AGE.search(sentence.text) else "no setting fits"
            self.unplaced.append(Unplaced(sentence.text, reason))
        elif left:
            self.unplaced.append(
                Unplaced(sentence.text, f"no setting fits: {_readable(left, found[0].quotes)}")
            )

    def _governing(self, clause: Clause, sentence: Sentence) -> Clause:
        allows = next(
            (one for one in (clause.allows, sentence.mark, self._heading.allows) if one is not None), None
        )
        return replace(clause, allows=allows, stated=clause.stated or self._heading.stated)

    def _take(self, clause: Clause, source: str) -> list[str]:
        settings, left = place(clause)
        if clause.stated and not settings and _holds_only(clause, _OFFENDING):
            general = not self._last or "rule" in source.lower()
            steps = Setting("penalties", "steps", list(map(str, clause.stated)))
            settings, left = [steps] if general else list(_punished(self._last, clause.stated)), []
        else:
            self._last = settings
            settings = [*settings, *_punished(settings, clause.stated)]
        self.settings += [(setting, source) for setting in settings]
        return left


def _holds_only(clause: Clause, words: frozenset[str]) -> bool:
    return words.issuperset(re.findall(r"[\w§]+", " ".join([*clause.items, clause.rest, clause.condition])))


def _is_heading(clause: Clause, text: str) -> bool:
    return _holds_only(clause, _HEADING) and (text.endswith(":") or not clause.stated)


def _readable(left: list[str], quotes: list[str]) -> str:
    text = re.sub(r"¤\d+", "...", ", ".join(left).replace("+", ", "))
    return re.sub(r"§(\d+)", lambda number: f'"{quotes[int(number[1])]}"', text)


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
