"""From a clause to the settings that it asks for. Words that could turn its meaning leave it unplaced."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from comity.lexicon.terms import spelling
from comity.rules.norms import ABUSE, SIGNALS
from comity.rules.prose import vocabulary as known
from comity.rules.prose.clauses import Clause
from comity.rules.rules import Rule
from comity.rules.topics import LANGUAGE_CODES

_ASKED = re.compile(
    r"\b(?:ask\w*|permi\w+|approv\w+|authori[sz]\w+|says?|said|request\w*|told|allow\w*|invit\w+|stuck|consent)\b"
)
_OPTIONAL = re.compile(r"\b(?:needed|required|necessary|expected|tags?|warnings?|filters?|bots?)\b")
_WHO = known.EMPTY | {"youre", "for", "only", "from", "by", "if"}
_SPEAKING = known.SAYING | {
    "speak",
    "keep",
    "only",
    "stick",
    "must",
    "should",
    "nur",
    "solo",
    "sólo",
    "bitte",
}
_LINKING = known.SAYING | {"link", "links", "only", "from", "for", "videos"}
_QUOTING = known.SAYING | {
    "say", "saying", "word", "phrase", "phrases", "term", "terms", "ask", "asking", "call", "calling", "comment",
}  # fmt: skip
_PLAIN_TERM = re.compile(r"[\w '’.,?-]+!*")
# These flag every instance, so a rule against some instances must not switch them on.
_SWEEPING = ("links", "profanity")


class Setting(NamedTuple):
    """:param weak: it yields to a setting that contradicts it and, if a list, only adds to another."""

    table: str
    key: str
    value: Any
    weak: bool = False


def place(clause: Clause) -> tuple[list[Setting], list[str]]:
    """A clause's settings, and those of its words that none stands for."""
    if not clause.items and clause.stated and (reason := re.match(r" ?(?:for|if you|:)(.+)", clause.rest)):
        clause = replace(clause, items=re.split(r", ?| or | and ", reason[1].strip()), rest="")
    if clause.allows and not _only(clause.rest, known.EMPTY | {"moderation", "within", "reason", "by", "me"}):
        if not (_ASKED.search(clause.rest) or _roles(clause.rest)):
            return [], [*clause.items, clause.rest]
        clause = replace(clause, allows=False, condition=clause.rest)
    found: list[list[Setting]] = []
    left, doubt = [], False
    for index, item in enumerate(clause.items):
        # "Don't be nice" is no duty, and after "don't report spam", "or caps" is no rule.
        settings = _duty(item) if index or clause.allows is not False else []
        if not (settings := settings or ([] if doubt else _item(item, clause, bool(found)))):
            doubt |= not found and not _only(item, known.NARROWING) and _names_a_rule(item)
            left += [item] * (not _only(item, known.NARROWING | {"only"}))
        else:
            found.append(settings)
    flat = [setting for settings in found for setting in settings]
    if clause.condition and not _ASKED.search(clause.condition):
        # In a longer list, "unless you're a sub" may be meant for the last item alone.
        excepted = list(_exceptions(clause.condition, found[-1] if len(found) > 2 else flat))
        flat, left = flat + excepted, left + [clause.condition.strip()] * (not excepted)
    return flat, left


def _item(item: str, clause: Clause, listed: bool) -> list[Setting]:
    only = "only" in item.split() and clause.allows is not False
    if (codes := _languages(item)) and (only or clause.allows):
        return _speaking(codes, weak=not only)
    if (hosts := _hosts(item)) and (only or clause.allows) and re.search(r"link|clip|\.", item):
        return _linking(hosts, weak=not only)
    if clause.allows is None:
        return []
    if clause.allows:
        names, rest = _topic(item, known.WELCOME, known.SAYING)
        return _switches(names, on=False) if _only(rest, known.SAYING) else []
    if clause.condition and re.fullmatch(r"(?:(?:speak|use|any|other) )*languages?", item):
        return _speaking(codes) if (codes := _languages(clause.condition)) else []
    if re.fullmatch(r"§\d+", item) and (
        named := _forbidden(clause.quotes[int(item[1:])].lower(), whole=True)
    ):
        return named
    return _forbidden(item) or _terms(item, clause, listed)


def _forbidden(item: str, whole: bool = False) -> list[Setting]:
    names, rest = _topic(item, known.FORBIDDEN, known.NARROWING)
    if _OPTIONAL.search(rest) or (whole and rest):
        return []
    sweeping = not set(names).isdisjoint(_SWEEPING)
    if sweeping and not _only(re.sub(r"\b(?:unsolicited|unauthori[sz]ed)\b", "", item), known.SAYING, names):
        return []
    return _linking([]) if names == ["links"] else _switches(names)


def _duty(item: str) -> list[Setting]:
    if names := _topic(item, known.DUTIES, known.EMPTY | {"must", "should"})[0]:
        return _switches(names)
    codes = _languages(item)
    told = len(codes) > 1 or re.search(r"\b(?:speak|keep|use|stick|please|chat|nur|s[oó]lo|bitte)\b", item)
    return _speaking(codes) if codes and told else []


def _topic(
    item: str, topics: list[tuple[list[str], re.Pattern[str]]], idle: Collection[str]
) -> tuple[list[str], str]:
    """The first and longest topic that only idle words precede, and the words after it."""
    for word in re.finditer(r"[^ +]+", item):
        found = [
            (match.end(), names) for names, topic in topics if (match := topic.match(item, word.start()))
        ]
        if found:
            end, names = max(found, key=lambda one: one[0])
            return names, item[end:]
        if word[0] not in idle:
            break
    return [], item


def _names_a_rule(item: str) -> bool:
    return bool(_topic(item, known.FORBIDDEN, re.split("[ +]", item))[0])


def _only(text: str, idle: Collection[str], besides: Collection[str] = ()) -> bool:
    """Whether the text is all idle words, but for people and the names of some rules."""
    for names, topic in known.FORBIDDEN:
        text = topic.sub("", text) if names[0] in besides else text
    return all(word in idle for word in re.findall(r"[\w§¤]+", text))


def _switches(names: list[str], on: bool = True) -> list[Setting]:
    # The paper counts asking to be a moderator as backseating. The model scores it as begging.
    return [
        Setting(
            f"{'signals' if name in SIGNALS else 'norms'}.{name}", "enabled", on, names == ["begging", name]
        )
        for name in names
    ]


def _speaking(codes: list[str], weak: bool = False) -> list[Setting]:
    return [Setting("", "languages", codes, weak), *([] if weak else _switches(["language"]))]


def _linking(hosts: list[str], weak: bool = False) -> list[Setting]:
    return [Setting("", "links", hosts, weak), *([] if weak else _switches(["links"]))]


def _named(text: str, names: str, idle: Collection[str]) -> list[str]:
    """The names in a text that holds nothing else of note."""
    pattern = rf"(?<![\w.])(?:{names})(?!\w)"
    return re.findall(pattern, text) if _only(re.sub(pattern, "", text), idle) else []


def _languages(text: str) -> list[str]:
    return [LANGUAGE_CODES[name] for name in _named(text, known.LANGUAGE, _SPEAKING)]


def _hosts(text: str) -> list[str]:
    return [
        host
        for name in _named(text, known.SITE, _LINKING)
        for host in next((hosts for site, hosts in known.SITES.items() if re.fullmatch(site, name)), [name])
    ]


def _roles(text: str) -> list[str]:
    names = _named(text, known.ANY_ROLE, _WHO)
    return [role for role, words in known.ROLE.items() if any(re.fullmatch(words, name) for name in names)]


def _exceptions(condition: str, settings: list[Setting]) -> Iterator[Setting]:
    for table in (setting.table for setting in settings if setting.key == "enabled"):
        name = table.partition(".")[2]
        if (roles := _roles(condition)) and name not in (*ABUSE, "self_harm"):
            yield Setting(table, "exempt", list(dict.fromkeys([*Rule.of(name).exempt, *roles])))
        elif name == "links" and (hosts := _hosts(condition)):
            yield Setting("", "links", hosts)
        elif name == "language" and (codes := _languages(condition)):
            yield Setting("", "languages", codes)


def _terms(item: str, clause: Clause, listed: bool) -> list[Setting]:
    """After another rule, a bare quotation is an example of that rule."""
    if listed and not re.search(r"say|word|phrase|typ", item):
        return []
    quotes = [clause.quotes[int(name[1:])].strip(" ,.!?") for name in _named(item, r"§\d+", _QUOTING)]
    if all(_PLAIN_TERM.fullmatch(quote) and len(spelling(quote)) in range(2, 100) for quote in quotes):
        return [Setting("terms", "text", quote) for quote in quotes]
    return []
