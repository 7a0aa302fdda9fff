"""Finding links, plain or disguised, and telling them from e-mail addresses."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from comity.text.characters import UNUSUAL, look_alike, plain
from comity.text.disguises import LEET


class Link(NamedTuple):
    """A link in a text. A name spelled with another script's letters is another host, and keeps them."""

    start: int
    end: int
    host: str
    path: str
    disguised: bool


# The labels of a host, and where it ends.
_Host = tuple[list[str], int]

# How well a top-level domain shows that it ends a host and is not the next word of a sentence.
_ENDINGS = {
    ending: strength
    for strength, endings in {
        4: "com",
        3: "org ru xyz biz example",
        2: "net tv io gg ly gov edu info online store shop site test",
        1: "app dev club link click icu vip cc tk ml cf gq pw ws su uk ca au nz eu de fr nl pl cz ua br mx "
        "jp kr cn ch fi dk fm рф",
        0: "ai am ar art at be bet bio blog cash casino cl cloud co ee es fun ga games gd gift gl gle gr gy "
        "hu id ie il im in is it la li life live lol me media moe money news no one page ph pro pt ro se sh "
        "so social space st stream tech to top tr tw us vn website win wtf za zip",
    }.items()
    for ending in endings.split()
}
# The strength that an ending needs after each way of spacing the dot.
_NEEDS = {".": 1, "dot": 2, " . ": 3, " .": 3, "*": 4, " * ": 4, " *": 4, " ,": 4, " , ": 5, ". ": 5, ",": 5}
_NO_NAME = re.compile(
    r"an?|the|this|that|these|those|my|y?our|his|her|their|its?|and|or|but|of|in|on|at|to|for|with|from|by|"
    r"as|is|was|are|not?|[md]r|any|some|me|you|ok|yes|lol|ez|gg|wp|nice|played|"
    r"early|first|old|new|big|bomb|\d+"
)
_ABOUT_THE_ENDING = re.compile(
    r"[ -](?:bubble|boom|bust|crash|era|compan|domain|stock|million|billion|framework|core)", re.I
)
_NEXT_WORD = re.compile(r" \w")
_TAKE_OUT = re.compile(r"\b(?:remove|delete|without|no) (?:the |all )?spaces?\b", re.I)

_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff]"  # scripts without spaces run straight into a link
_LABEL = rf"(?:(?<!')\w(?:(?! d o t) \w\b){{1,30}}+|{_LETTER}(?:-*+{_LETTER})*+)"
_DOT = r"\.| ?[(\[{<] ?(?:d[o0]t|\.) ?[)\]}>] ?| (?:d[o0]t|d o t) "
_HOST = (
    rf"(?:(?P<scheme>h[tx*]{{2}}ps?(?::|\[:\])//)(?:[^\s/\\?#]{{0,300}}@)?|(?<!{_LETTER})(?<!{_LETTER}-))"
    rf"(?P<www>www(?: \. ?|\. ))?(?P<name>{_LABEL}(?P<dotted>(?:{_DOT}){_LABEL})*+)"
    rf"(?:(?P<gap> {{0,3}}[.,*] {{0,3}})(?P<ending>{_LABEL})(?![.'’]\w)|(?(dotted)|(?(scheme)|(?!))))"
)
_DOTS = re.compile(f"({_DOT})", re.I)
_PATH = r"(?:(?![,;|(]https?://)[^\s<>\"\[\]])*(?<![.,;:!?)'*’”])"
_REST = re.compile(rf"(?::\d{{2,5}}\b)?(?P<path>(?:/|\?(?=\w{{1,30}}=)){_PATH})?")
_SLASH = re.compile(r"(?: ?/ ?| slash )(?=[\w@+~#])", re.I)
_SPELLED_REST = re.compile(rf"{_SLASH.pattern}(?P<path>{_PATH})", re.I)
# A cheap sign of a link. It opens with one set of characters, which is what `re` finds fastest.
_MAYBE = re.compile(
    r"[.,*/tT](?:(?<=[.,*])(?:\w|(?<= .) | {1,3}(?:[cC][oO0]?[mM ]|\w{0,2}[^\0-~]|\w{2,7} ?/)|(?<=w\.) )"
    r"|(?<=\.) ?[)\]}>]|(?<=//)|(?<=[dD][oO0].)\b|(?<=[dD] [oO] .))"
)
_OTHER_SCRIPT = re.compile(r"[^\0-\u024f\u1e00-\u1eff]")

_MAILBOX = re.compile(
    r"(?<![\w.+-])(?P<name>\w[\w.+-]*+(?: dot \w++){0,2})"
    r"(?P<at>@| @ | at | ?[(\[{<] ?(?:at|@) ?[)\]}>] ?)\Z",
    re.I,
)
_MAIL_HOST = re.compile(r"(?:[gy]?mail|hotmail|outlook|yahoo|icloud|aol|proton(?:mail)?|gmx|yandex)\.")
_MAIL_CUE = re.compile(r"(?:^|(?:mail|address|contact|write to|me at|him at|her at)(?: is|:)? )$", re.I)
_NO_MAILBOX = re.compile(
    rf"{_NO_NAME.pattern}|us|him|them|look\w*|more|now|here|only|\w*(?:ers|ed|ing|able)|free|live|sale"
)


def links(text: str) -> list[Link]:
    """The links in a text, in order. A bare host needs a top-level domain that people really use."""
    return [link for link, is_mail in links_and_mail(text) if not is_mail]


def links_and_mail(text: str) -> list[tuple[Link, bool]]:
    """Every mention of a host, and whether it is an e-mail address."""
    seen = legible(text)
    hinted = "space" in seen.lower() and bool(_TAKE_OUT.search(seen))
    if not (hinted or _MAYBE.search(seen)) or not (found := list(_scan(seen, hinted))):
        return []
    places, placed = origins(text, seen), []
    for link, host_end, is_mail in found:
        start, end = places[link.start], places[link.end - 1] + 1
        styled = text[start : places[host_end - 1] + 1].lower() != seen[link.start : host_end].lower()
        placed.append((Link(start, end, link.host, link.path, link.disguised or styled), is_mail))
    return placed


def legible(text: str) -> str:
    """The text without invisible characters and with styled ones plain. No character becomes several."""
    return text if text.isascii() else UNUSUAL.sub(lambda run: "".join(map(_legible, run[0])), text)


def origins(text: str, seen: str) -> Sequence[int]:
    """Where each character of `legible(text)` stands in the text."""
    if len(seen) == len(text):
        return range(len(text))
    return [place for place, character in enumerate(text) if _legible(character)]


@lru_cache(maxsize=4096)
def _legible(character: str) -> str:
    simple = plain(character)
    accented = character.isalpha() and not _OTHER_SCRIPT.match(character)
    return character if accented or len(simple) > 1 else simple


@cache
def _host_pattern() -> re.Pattern[str]:
    return re.compile(_HOST, re.I)  # slow enough to be felt in every command's start


def _scan(text: str, hinted: bool) -> Iterator[tuple[Link, int, bool]]:
    """Each link, where its host ends, and whether it is mail. `hinted`: the text says to remove spaces."""
    position = taken = 0
    while match := _host_pattern().search(text, position):
        position = match.end("name")
        found = (match["gap"] and _gapped(match, hinted)) or _joined(match)
        if not found or text.startswith("@", found[1]):  # what stands before an @ is no host
            continue
        link, host_end, is_mail = _link(match, *found), found[1], False
        if not match["scheme"] and (box := _mailbox(text[max(taken, link.start - 90) : link.start], link)):
            posing = box["at"] == "@" and (link.path or _strength(box["name"].split(".")) > 1)
            link = link._replace(start=link.start - len(box[0]), disguised=link.disguised or bool(posing))
            is_mail = not posing
        position = taken = link.end
        yield link, host_end, is_mail


def _joined(match: re.Match[str]) -> _Host | None:
    """The host whose labels have dots between them, however those are spelled."""
    parts, end = _DOTS.split(match["name"]), match.end("name")
    www = parts[0].lower() == "www"
    if _strength(parts[2 * www : -2 : 2]) > 1 and not match.string.startswith(("/", "@"), end):
        # The next sentence may follow a link with no space after the full stop.
        last = parts[-1]
        if last.istitle() or (not match["scheme"] and last.lower() not in _ENDINGS):
            parts, end = parts[:-2], end - len(parts[-2] + last)
    labels, dots = parts[::2], parts[1::2]
    if match["scheme"] or (www and len(labels) > 2 and labels[-1].isalpha()):
        return labels, end
    if not dots:
        return None
    strength = _strength(labels) + _support(match, labels, end, spelled=dots[-1] != ".")
    if dots[-1] == ".":
        nested = len(labels) > 3 and any(label.lower() in ("com", "org", "tv") for label in labels[1:-2])
        doubtful = _no_name(labels[-2]) or labels[-1].istitle()
        return (labels, end) if nested or strength >= _NEEDS["."] + 2 * doubtful else None
    if not dots[-1].strip()[0].isalpha():
        return (labels, end) if strength >= 0 else None
    needed = _NEEDS["dot"] + 3 * _prose(labels, match.string, end)
    return (labels, end) if strength >= needed else None


def _gapped(match: re.Match[str], hinted: bool) -> _Host | None:
    """The host with a space, comma or star at its last dot."""
    labels, end = [*_DOTS.split(match["name"])[::2], match["ending"]], match.end()
    strength = _strength(labels)
    if strength < 0 or (len(labels) > 2 and _strength(labels[:-1]) > max(1, strength - 1)):
        return None
    gap = re.sub(" +", " ", match["gap"])
    if match["ending"].istitle():
        strength -= 1
    elif strength == 4 and (len(labels[-2]) > 8 or not _NEXT_WORD.match(match.string, end)):
        strength += 1  # else it may be Portuguese for "with"
    strength += _support(match, labels, end, spelled=True) + 3 * (hinted and "." in gap)
    needed = _NEEDS.get(gap, 7) + 3 * _prose(labels, match.string, end)
    return (labels, end) if strength >= needed else None


def _link(match: re.Match[str], labels: list[str], end: int) -> Link:
    text, scheme = match.string, (match["scheme"] or "").lower()
    names = [label.replace(" ", "").lower() for label in labels]
    host = ".".join([*names[:-1], _ending(names[-1]) or names[-1]])
    disguised = bool(match["www"]) or text[match.start("name") : end].lower() != host
    spelled = _SPELLED_REST.match(text, end) if disguised else None
    rest = spelled or _REST.match(text, end)
    assert rest
    path = "/" + rest["path"].removeprefix("/") if rest["path"] else ""
    disguised |= scheme not in ("", "http://", "https://") or "@" in match[0]
    disguised |= host[-1].isascii() and bool(_OTHER_SCRIPT.search(host))
    return Link(match.start(), rest.end(), host.removeprefix("www."), path, disguised)


def _strength(labels: list[str]) -> int:
    """The strength of the last label as a top-level domain: far below 0 if it is none."""
    return _ENDINGS.get(_ending(labels[-1]), -9) if len(labels) > 1 else -9


def _support(match: re.Match[str], labels: list[str], end: int, spelled: bool) -> int:
    """What a scheme, "www" or a path adds to the strength of an ending."""
    if match["scheme"] or match["www"] or (labels[0].lower() == "www" and len(labels) > 2):
        return 4
    slash = _SLASH.match(match.string, end)
    return 3 if slash and (spelled or slash[0] == "/") else 0


def _ending(label: str) -> str:
    """The top-level domain that a label spells, or nothing."""
    label = label.replace(" ", "").lower()
    if label in _ENDINGS:
        return label
    if len(label) > 4 or (label.isascii() and (label.isalpha() or label[0].isdigit() or len(label) < 3)):
        return ""
    letters = (LEET.get(c, c) if c.isascii() else look_alike(c) or plain(c) for c in label)
    return next((word for word in map("".join, product(*letters)) if _ENDINGS.get(word, 0) > 1), "")


def _no_name(label: str) -> bool:
    return len(label) < 2 or bool(_NO_NAME.fullmatch(label.lower()))


def _prose(labels: list[str], text: str, end: int) -> bool:
    """Whether the words speak of an ending, as in "the dot com bubble"."""
    return _no_name(labels[-2]) or bool(_ABOUT_THE_ENDING.match(text, end))


def _mailbox(before: str, link: Link) -> re.Match[str] | None:
    """The name and the @ before a host. The word "at" comes before links too."""
    box = _MAILBOX.search(before)
    if not box or box["at"].lower() not in (" at ", " @ "):
        return box
    name = box["name"].lower()
    if link.path or _NO_MAILBOX.fullmatch(name):
        return None
    cued = link.disguised and (not name.isalpha() or _MAIL_CUE.search(before[: box.start()]))
    return box if cued or _MAIL_HOST.match(link.host) else None
