"""From a clause to the settings that it asks for. Words that could turn its meaning leave it unplaced."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from comity.lexicon.terms import MAX_TERM_LENGTH, spelling
from comity.rules.norms import ABUSE, SIGNALS
from comity.rules.prose import vocabulary as known
from comity.rules.prose.clauses import QUOTATION, Clause
from comity.rules.rules import Rule
from comity.rules.topics import LANGUAGE_CODES

_ASKED = re.compile(
    r"\b(?:ask|permi|approv|authori[sz]|say|said|request|told|allow|invit|stuck|consent|ok|otherwise)"
)
_OPTIONAL = re.compile(r"\b(?:needed|required|necessary|expected|tags?|warnings?|filters?|bots?|blockers?)\b")
_SOLE = re.compile(r"\b(?:only|keep|stick|nur|s[oó]lo)\b")
_TOLD = re.compile(r"\b(?:speak|use|type|write|please|chat|bitte)\b")
_WHO = known.EMPTY | known.words("youre for only from by if")
_MODERATELY = known.EMPTY | known.words("moderation within reason by me")
_SPEAKING = known.SAYING | known.words("speak keep only stick must should nur solo sólo bitte")
_LINKING = known.SAYING | known.words("link links only from for videos keep stick")
_QUOTING = known.SAYING | known.words("say saying word phrase phrases term terms ask asking call calling")
_WHOLLY = known.SAYING | known.words("unsolicited unauthorized unauthorised anything if")
_PLAIN_TERM = re.compile(r"[\w '’.,?-]+")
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
    if clause.allows and not _only(clause.rest, _MODERATELY):
        if not (_ASKED.search(clause.rest) or _roles(clause.rest)):
            return [], [*clause.items, clause.rest]
        clause = replace(clause, allows=False, condition=clause.rest)
    found, left = _items(clause)
    flat = [setting for settings in found for setting in settings]
    if clause.condition and not _ASKED.search(clause.condition):
        # In a longer list, "unless you're a sub" may be meant for the last item alone.
        excepted = list(_exceptions(clause.condition, found[-1] if len(found) > 2 else flat))
        flat, left = flat + excepted, left + [clause.condition.strip()] * (not excepted)
    return flat, [words for words in left if not any(one in flat for one in _forbidden(words, whole=True))]


def _items(clause: Clause) -> tuple[list[list[Setting]], list[str]]:
    found, left, doubt = list[list[Setting]](), [], False
    for index, item in enumerate(clause.items):
        # "No need to be nice" is no duty, and after "don't report spam", "or caps" is no rule.
        denied = clause.allows is False and not index and not clause.implied
        settings = [] if denied else _duty(item) or _listing(item, clause)
        if settings := settings or ([] if doubt else _item(item, clause, bool(found))):
            found.append(settings)
        elif not _only(item, known.NARROWING if found else known.SAYING):
            doubt |= not found and _names_a_rule(item)
            left.append(item)
    return found, left


def _duty(item: str) -> list[Setting]:
    return _switches(_topic(item, known.DUTIES, known.EMPTY | {"must", "should"})[0])


def _listing(item: str, clause: Clause) -> list[Setting]:
    """Languages or sites, which are either the only ones or some more that are allowed."""
    only, codes = bool(_SOLE.search(item)), _languages(item)
    if clause.allows is False and not only:
        return []
    bare = clause.allows is None or clause.implied
    told = only or (bare and (len(codes) > 1 or bool(_TOLD.search(item))))
    if codes and (told or clause.allows):
        return _speaking(codes, weak=not told)
    hosts = _hosts(item) if re.search(r"link|clip|\.", " ".join(clause.items)) else []
    return _linking(hosts, weak=not only) if hosts and (only or clause.allows) else []


def _item(item: str, clause: Clause, listed: bool) -> list[Setting]:
    if clause.allows is None:
        return []
    if clause.allows:
        names, rest = _topic(item, known.WELCOME, known.SAYING)
        return _switches(names, on=False) if _only(rest, known.SAYING) else []
    if re.fullmatch(r"(?:(?:speak|use|any|other) )*languages?", item):
        return _switches(["language"]) if _languages(clause.condition) else []
    alone = re.fullmatch(rf"({QUOTATION})(?: messages| comments| posts)?", item)
    quoted = clause.quotes[int(alone[1][1:])].lower() if alone else ""
    return _forbidden(quoted, whole=True) or _forbidden(item) or _terms(item, clause, listed)


def _forbidden(item: str, whole: bool = False) -> list[Setting]:
    names, rest = _topic(item, known.FORBIDDEN, known.NARROWING)
    if _OPTIONAL.search(rest) or (whole and rest):
        return []
    sweeping = not set(names).isdisjoint(_SWEEPING)
    if sweeping and not _only(item, _WHOLLY, names):
        return []
    return _linking([]) if names == ["links"] else _switches(names)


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
    """Whether the text is all idle words, but for the names of some rules."""
    for names, topic in known.FORBIDDEN:
        text = topic.sub("", text) if names[0] in besides else text
    return all(word in idle for word in re.findall(r"[\w§¤]+", text))


def _switches(names: list[str], on: bool = True) -> list[Setting]:
    # The paper counts asking to be a moderator as backseating. The model scores it as begging.
    weak = "backseating" if "begging" in names else None
    tables = {name: f"{'signals' if name in SIGNALS else 'norms'}.{name}" for name in names}
    return [Setting(table, "enabled", on, name == weak) for name, table in tables.items()]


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
    found = []
    for name in _named(text, known.SITE, _LINKING):
        sites = [host for site, hosts in known.SITES.items() if re.fullmatch(site, name) for host in hosts]
        found += sites or [name.replace("\\", "/")]
    return found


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
    quotes = [clause.quotes[int(name[1:])].strip(" ,.!?") for name in _named(item, QUOTATION, _QUOTING)]
    return [Setting("terms", "text", quote) for quote in quotes] if all(map(_is_term, quotes)) else []


def _is_term(quote: str) -> bool:
    plainly = spelling(quote)
    return (
        bool(_PLAIN_TERM.fullmatch(quote) and re.search(r"\w\w", plainly)) and len(plainly) <= MAX_TERM_LENGTH
    )
