"""From a rules file to `Rules`, or to errors that name their lines."""

import codecs
import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from comity.errors import InputError
from comity.lexicon.overlay import undisguised
from comity.lexicon.terms import MAX_TERM_LENGTH, spelling
from comity.model.model import Model
from comity.rules.lines import Lines, Place, line_too_deep
from comity.rules.norms import SIGNALS
from comity.rules.problems import of_syntax, of_value
from comity.rules.rules import PRESETS, Rule, Rules, signal_rule, signals_of
from comity.rules.schema import LATER_FORMAT, Consequences, NormTable, PhraseTable, RulesFile
from comity.rules.suggestions import did_you_mean

MAX_RULES_BYTES = 1_000_000
_ERRORS_SHOWN = 100


def read_rules(path: Path, model: Model) -> Rules:
    return parse_rules(rules_text(path), str(path), model)


def rules_text(path: Path) -> str:
    if not path.is_file():
        as_saved = f"{path}.txt"
        renaming = f" There is {as_saved!r}, as Notepad names it. Rename it, or give that name."
        raise InputError(
            f"The rules {str(path)!r} are neither a file nor a preset ({', '.join(PRESETS)})."
            + (renaming if Path(as_saved).is_file() else did_you_mean(str(path), PRESETS))
        )
    with path.open("rb") as file:
        raw = file.read(MAX_RULES_BYTES + 1)
    _check_size(raw, str(path))
    try:
        return raw.decode("utf-16" if raw[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not TOML in UTF-8. It may be in Windows-1252 (ANSI). "
            "Save it as UTF-8."
        ) from None


def parse_rules(text: str, name: str, model: Model) -> Rules:
    """An error has a line for each thing that is wrong.

    :param name: what errors call the text.
    """
    _check_size(text.encode(errors="replace"), name)
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if line := line_too_deep(text):
        raise _refusal(name, [(line, "This is too deep to read: it has too many parts between dots.")])
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _refusal(name, [of_syntax(error, text)]) from None
    problems = [*_misplaced(document), *_conflicts(document, model)]
    try:
        described = RulesFile.model_validate(document, context=model.names)
    except ValidationError as error:
        problems += map(of_value, error.errors())
    if not problems:
        return _build(described, model)
    # Under a later format, the other errors may be none.
    problems = [problem for problem in problems if problem == (("format",), LATER_FORMAT)] or problems
    lines = Lines(text)
    raise _refusal(name, sorted({(lines.of(place), cause) for place, cause in problems}))


def _check_size(raw: bytes, name: str) -> None:
    if len(raw) > MAX_RULES_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_RULES_BYTES:,} bytes.")


def _refusal(name: str, problems: list[tuple[int, str]]) -> InputError:
    lines = [f"{name}, line {line}: {cause}" for line, cause in problems[:_ERRORS_SHOWN]]
    if more := len(problems) - len(lines):
        lines.append(f"{name} has {more:,} more errors.")
    return InputError("\n".join(lines))


def _tables(document: dict[str, Any], key: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The tables under a key, by name or number, whatever else is wrong with the document."""
    found = document.get(key)
    if isinstance(found, dict | list):
        entries = found.items() if isinstance(found, dict) else enumerate(found)
        yield from ((name, table) for name, table in entries if isinstance(table, dict))


def _misplaced(document: dict[str, Any]) -> Iterator[tuple[Place, str]]:
    for name, norm in _tables(document, "norms"):
        if "targets" in norm and name not in ("harassment", "threat"):
            yield ("norms", name, "targets"), "only harassment and threat have targets."
    for name, signal in _tables(document, "signals"):
        if "limit" in signal and name in SIGNALS and SIGNALS[name][1] is None:
            yield ("signals", name, "limit"), f"{name} counts nothing, so it has no limit."
    for index, term in _tables(document, "terms"):
        for key in ("norm", *Consequences.model_fields):
            if key in term and term.get("allow") is True:
                yield ("terms", index, key), f"an allowed term has no {key}."


def _conflicts(document: dict[str, Any], model: Model) -> Iterator[tuple[Place, str]]:
    terms, patterns, folder = set(), set(), model.folder()
    for index, term in _tables(document, "terms"):
        if isinstance(text := term.get("text"), str) and len(text) <= MAX_TERM_LENGTH and spelling(text):
            try:
                plainly = spelling(undisguised(text, folder))
            except InputError as error:
                yield ("terms", index, "text"), f"{error} Or make it a pattern."
                continue
            if plainly in terms:
                yield ("terms", index, "text"), f"the term {plainly!r} is there twice."
            terms.add(plainly)
    for index, pattern in _tables(document, "patterns"):
        if isinstance(regex := pattern.get("regex"), str):
            if regex in patterns:
                yield ("patterns", index, "regex"), f"the pattern {regex!r} is there twice."
            patterns.add(regex)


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
