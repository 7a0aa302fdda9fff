"""From a rules file to `Rules`, or to errors that name their lines."""

import math
import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from comity.errors import InputError
from comity.lexicon.overlay import undisguised
from comity.lexicon.terms import spelling
from comity.model.model import Model
from comity.rules.norms import SIGNALS
from comity.rules.rules import PRESETS, Rule, Rules, signal_rule, signals_of
from comity.rules.schema import TABLES, Consequences, NormTable, PhraseTable, RulesFile

MAX_RULES_BYTES = 1_000_000
_ERRORS_SHOWN = 10

Place = Sequence[str | int]


def read_rules(path: Path, model: Model) -> Rules:
    if not path.is_file():
        raise InputError(f"The rules {str(path)!r} are neither a file nor a preset ({', '.join(PRESETS)}).")
    with path.open("rb") as file:
        raw = file.read(MAX_RULES_BYTES + 1)
    try:
        return parse_rules(raw.decode("utf-8-sig"), str(path), model)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not TOML in UTF-8. Save it as UTF-8.") from None


def parse_rules(text: str, name: str, model: Model) -> Rules:
    """:param name: what errors call the text."""
    if len(text.encode(errors="replace")) > MAX_RULES_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_RULES_BYTES:,} bytes.")
    try:
        described = RulesFile.model_validate(tomllib.loads(text), context=model.names)
    except ValidationError as error:
        problems: list[tuple[Place, str]] = [(found["loc"], _cause(found)) for found in error.errors()]
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = place[1] if place else text.rstrip().count("\n") + 1
        raise InputError(f"{name}, line {line}: this is not TOML: {error}") from None
    else:
        if not (problems := [*_misplaced(described), *_conflicts(described, model)]):
            return _build(described, model)
    line_of = _line_finder(text)
    lines = sorted((line_of(place), cause) for place, cause in problems[:_ERRORS_SHOWN])
    raise InputError("\n".join(f"{name}, line {line}: {cause}" for line, cause in lines))


def _cause(error: Any) -> str:
    *path, key = error["loc"]
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "extra_forbidden":
        keys = (TABLES[path[0]] if path else RulesFile).model_fields
        return f"the key {key!r} does not belong here. The keys are {', '.join(keys)}."
    if error["type"] == "missing":
        return f"the key {key!r} is missing."
    if error["type"] in ("model_type", "dict_type"):
        return f"{'.'.join(map(str, error['loc']))} must be a table."
    return f"{error['input']!r} is the wrong kind of value. {error['msg']}."


def _misplaced(described: RulesFile) -> Iterator[tuple[Place, str]]:
    for name, norm in described.norms.items():
        if norm.targets and name not in ("harassment", "threat"):
            yield ("norms", name, "targets"), "only harassment and threat have targets."
    for name, signal in described.signals.items():
        if signal.limit and SIGNALS[name][1] is None:
            yield ("signals", name, "limit"), f"{name} counts nothing, so it has no limit."


def _conflicts(described: RulesFile, model: Model) -> Iterator[tuple[Place, str]]:
    seen, folder = set(), model.folder()
    for index, term in enumerate(described.terms):
        try:
            plainly = spelling(undisguised(term.text, folder))
        except InputError as error:
            yield ("terms", index, "text"), f"{error} Or make it a pattern."
            continue
        if plainly in seen:
            yield ("terms", index, "text"), f"the term {plainly!r} is there twice."
        if term.allow and (extra := term.model_fields_set - {"text", "allow", "until"}):
            yield ("terms", index, min(extra)), f"an allowed term has no {min(extra)}."
        seen.add(plainly)
    written = [pattern.regex.written for pattern in described.patterns]
    for index, regex in enumerate(written):
        if regex in written[:index]:
            yield ("patterns", index, "regex"), f"the pattern {regex!r} is there twice."


def _build(described: RulesFile, model: Model) -> Rules:
    preset = Rules.preset(described.preset, model.targets)
    # A list switches its norm on.
    listed = {"language": described.languages, "other_streamers": described.streamers}
    tables = {name: NormTable() for name, given in listed.items() if given} | described.norms
    norms = dict(preset.norms)
    for name, table in tables.items():
        norms[name] = _changed(Rule.of(name), table, limit=table.threshold, targets=table.targets)
    norms = {name: rule for name, rule in norms.items() if name not in tables or tables[name].enabled}

    links = described.links is not None or (bool(preset.links) and "advertising" in norms)
    signals = signals_of(norms, links)
    for name, signal in described.signals.items():
        signals[name] = _changed(signal_rule(name, norms), signal, limit=signal.limit)
        if not signal.enabled:
            del signals[name]

    def phrase(table: PhraseTable) -> Rule:
        return _changed(norms.get(table.norm) or Rule.of(table.norm), table, until=table.until)

    folder = model.folder()
    terms = {spelling(undisguised(term.text, folder)): term for term in described.terms}
    given = {
        key: getattr(described, key) for key in ("links", "languages", "streamers", "emotes", "knowledge")
    }
    return replace(
        preset,
        norms=norms,
        signals=signals,
        terms={text: phrase(term) for text, term in terms.items() if not term.allow},
        allowed={text: term.until or math.inf for text, term in terms.items() if term.allow},
        patterns={pattern.regex: phrase(pattern) for pattern in described.patterns},
        **_given(given | dict(described.penalties)),
    )


def _changed(rule: Rule, table: Consequences, **more: Any) -> Rule:
    if table.action:  # an inherited offline action would outlive the action that it went with
        rule = replace(rule, offline_action=None)
    return replace(rule, **_given({key: getattr(table, key) for key in Consequences.model_fields} | more))


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items() if v is not None}


def _line_finder(text: str) -> Callable[[Place], int]:
    """TOML parsers keep no lines. A key starts on the line after the longest start of the text without it."""
    lines = text.split("\n")

    @cache
    def parsed(count: int) -> dict[str, Any] | None:
        try:
            return tomllib.loads("\n".join(lines[:count]) + "\n")
        except tomllib.TOMLDecodeError:  # the cut is inside a value
            return None

    def depth(place: Place, count: int) -> int:
        """How much of the place is there, once the value that line `count` belongs to is complete."""
        value: Any = next(found for end in range(count, len(lines) + 1) if (found := parsed(end)) is not None)
        for reached, key in enumerate(place):
            try:
                value = value[key]
            except (KeyError, IndexError, TypeError):
                return reached
        return len(place)

    def line_of(place: Place) -> int:
        return bisect_left(range(len(lines)), depth(place, len(lines)), key=lambda count: depth(place, count))

    return line_of
