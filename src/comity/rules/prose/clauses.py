"""Cutting a sentence into clauses, each of which forbids or allows a list of things."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from comity.rules.prose.panel import QUOTED
from comity.rules.prose.punishments import Stated, take_punishments
from comity.rules.prose.vocabulary import (
    ANY_ROLE,
    EMPTY,
    HOST,
    LANGUAGE,
    NEWCOMERS,
    PERSON,
    SITE,
    TRAIT,
    WISH,
)

QUOTATION = r"§\d{3}"
_SHORT_FORMS = {
    r"['’`´¤§]|https?://|www\.": "",
    r"\b(do|does|is|are) ?not\b": r"\1nt",
    r"\bwill not\b": "wont",
    r"\bcan ?not\b": "cant",
    r"\b(?:you are|ur)\b": "youre",
    r"\byou will\b": "youll",
    r"\b(e|i)\.(g|e)\b\.?": r"\1\2",
    r"\band/or\b": "or",
    r"\bw/o\b": "without",
    r" ?& ?| \+ ": " and ",
    r"[.!…]+(?=[ ),]|$)": "",
    rf"^{NEWCOMERS} (?:may not|must not|cant|(?:arent|isnt) allowed to) ([^,;]+)": r"dont \1 unless regular",
    rf"^(no [^,;]+) (?:from|for) {NEWCOMERS}$": r"\1 unless regular",
    r"^([^,;]+) (?:is|are) (?:fine|ok|okay|allowed),? (?:but |and )?nothing else$": r"only \1",
    # "Sexual, religious or ethnic slurs" forbids neither sex nor religion.
    r"\b\w+(?:al|ous|ic),? (?:(?:\w+(?:al|ous|ic|ist|ity)|or|and),? )+(?=slurs|discrimination)": "",
}
_AND = r",? (?:and|n?or|und|y|et) |, ?| ?/ ?"
# A list of one of these is one thing: "English, German or Dutch only" is not three rules.
_LISTS = [
    re.compile(rf"(?<![\w.])(?:{kind})(?:(?:{_AND})(?:{kind})(?!\w| (?:can|may|will)\b))+")
    for kind in (LANGUAGE, SITE, PERSON, TRAIT, WISH, QUOTATION)
]
_FINE = (
    r"(?:allowed|permitted|tolerated|accepted|acceptable|welcomed?|encouraged|appreciated|wanted|fine|ok|okay"
    r"|alright|cool|fair game|no problem)"
)
_BANNED = r"(?:banned|forbidden|prohibited|blacklisted|off.limits|unacceptable|unwelcome)"
_VERY = r"(?:(?:\w+ly|always|all|both|also|very|more than) )*"
_AWAY = (
    r"(?:out of (?:the )?(?:chat|here|it)|at the door|elsewhere|somewhere else|to yourself"
    r"|for another (?:channel|chat|place))"
)
_NO = (
    r"no(?! problem|[ -][gn]o\b|$)(?: (?:room|place|tolerance) for)?|(?:dont|wont|never) (?:tolerate|allow)"
    r"|dont(?: want| accept| do)?|donts|never|nothing|avoid|refrain from|stop|cant|(?:may|must|lets) not"
    r"|(?:zero|0)[ -]tolerance(?: policy)?(?: (?:for|of|on|towards?))?|not to|stay away from|steer clear of"
    r"|(?:isnt|not) (?:the|a) place (?:for|to)"
)
_YES = (
    r"feel free to|(?:i |we )?(?:dont mind|have no problem with)|(?:i|we) (?:allow|welcome|encourage)"
    rf"|dont (?:be afraid|hesitate) to|you (?:can|may)(?! not)"
    rf"|(?:youre|its|it is|im) (?:free|{_FINE}) (?:to|with)"
)
_ROLES = rf"(?:(?:{ANY_ROLE})(?:\+|{_AND})?)+"
_OPENING = re.compile(
    rf"(?:(?:{'|'.join(sorted(EMPTY))}|i|sorry|simply|means),? )*?(?:(?P<yes>{_YES}|{_FINE}(?=:|$))"
    rf"|(?:only )?(?P<roles>{_ROLES}) (?:only )?(?:can|may|(?:are )?(?:allowed|free) to)(?! not)"
    rf"|(?P<no>{_NO}|not {_FINE}|{_BANNED}|(?:keep|leave)(?=.* {_AWAY})|ask to(?= (?:post|share) links)"
    r"|(?:ask|get permission)(?: \w+){0,3} before))(?!\w):? ?"
)
_PUNISHING = (
    r"(?:(?:=++>?|-++>|→|(?:an?|the|youll|youre|you|will|may|can|could|is|are|be|being|gets?|getting|earns?"
    r"|results?|resulting|leads?|in|to|means|equals|or|else|and|with|risk|met|grounds|for|receive|\w+ly"
    r"|instant|immediate|permanent|automatic|straight|on sight|offen[cs]es?|first|1st|system|policy|rule)\b))"
)
_CLOSING = re.compile(
    rf"(?:^|[ (]|(?==))(?:(?P<no>(?:isnt|arent|wont(?: ever)? be|(?:will |is |are )?never(?: be)?|not) "
    rf"{_VERY}{_FINE}|(?:(?:is|are) {_VERY})?(?:{_BANNED}|an? no.[gn]o)|(?:has|have) no place"
    rf"|(?:isnt|arent|no|nope)$|{_AWAY}"
    rf"|(?:{_PUNISHING} ?){{0,12}}¤(?P<stated>\d+)(?: {_PUNISHING}(?<! for)(?<! you))*)"
    rf"|(?P<yes>(?P<verb>(?:is|are) )?{_VERY}{_FINE}|(?:yes|sure)$|(?:all|as much as) you (?:want|like)))"
    r"(?!\w)"
)
_CONDITION = re.compile(
    r"(?:^| )(?:(?P<unless>unless|except|without|until|other than|apart from|besides)"
    rf"|only (?:if|when|with|after|from|for|by)|(?:(?:is|are) )?(?:for )?(?={_ROLES}[ -]only$))"
)
_NEW_CLAUSE = re.compile(
    r";| ?\b(?:but|however|though|although|so(?! much| long)|(?:as|so) long as|because)\b(?! only)"
    rf"|(?:[,:(]| [-–—]| and| /) ?(?=(?:(?:please|just|also|and) )*(?:{_NO}|{_YES})\b)"
    r"|(?<!is)(?<!are)(?<!have)(?<!\ba)(?<!ly)(?<!please) (?=no \w)"
)
_BETWEEN = re.compile(rf"{_AND}| [-–—] |[—():?]")


@dataclass
class Clause:
    """:param allows: `None` if the clause neither forbids nor allows.

    :param rest: what follows its verdict, as "in moderation" does.
    :param implied: whether `allows` comes from a heading or a mark, and not from the clause's words.
    :param condition: what follows "unless" or the like.
    """

    items: list[str]
    allows: bool | None = None
    rest: str = ""
    condition: str = ""
    stated: Stated = ()
    implied: bool = False
    quotes: list[str] = field(default_factory=list)


def clauses(sentence: str) -> list[Clause]:
    """In items, `§000` stands for the first quotation, and `+` joins a list of one kind."""
    quotes: list[str] = []

    def take(quoted: re.Match[str]) -> str:
        quotes.append(quoted[1] or quoted[2])
        return f"\0{len(quotes) - 1:03}"

    text = re.sub(QUOTED, take, sentence).lower()
    for long, short in _SHORT_FORMS.items():
        text = re.sub(long, short, text)
    text, stated = take_punishments(text.replace("\0", "§"))
    text = re.sub(HOST, lambda link: link[0].replace("/", "\\"), text)
    for kind in _LISTS:
        text = kind.sub(lambda found: re.sub(_AND, "+", found[0]), text)
    found = (clause for part in _NEW_CLAUSE.split(text) for clause in _read(part, stated))
    return [replace(clause, quotes=quotes) for clause in found]


def _read(text: str, stated: list[Stated]) -> Iterator[Clause]:
    if not (text := text.strip(" ,:()-–—")):
        return
    opening = _OPENING.match(text)
    body = text[opening.end() :] if opening else text
    clause = Clause([], bool(opening["yes"]), condition=opening["roles"] or "") if opening else Clause([])
    closing = _CLOSING.search(body)
    # The last word of "no links unless I say it is fine" allows nothing.
    if not closing or (opening and closing["yes"] and _CONDITION.search(body, 0, closing.start())):
        yield _listed(clause, body)
        return
    clause.rest, *later = re.split(r",| and | [-–—] |[(:]", body[closing.end() :], maxsplit=1)
    clause.stated = stated[int(closing["stated"])] if closing["stated"] else ()
    body = body[: closing.start()]
    if later and (not body or _CONDITION.match(later[0].strip())):
        clause.rest += f" {later.pop()}"
    if opening and clause.allows != bool(closing["yes"]):
        yield from _opposed(clause, body, closing)
    else:
        yield _listed(replace(clause, allows=bool(closing["yes"])), body)
    yield from _read("".join(later), stated)


def _opposed(clause: Clause, body: str, closing: re.Match[str]) -> Iterator[Clause]:
    """One rule in "no caps or links allowed", and two in "no caps, links are allowed"."""
    first, comma, last = body.rpartition(",")
    if re.search("allowed|permitted|tolerated", closing["yes"] or "") and (not comma or " or " in last):
        yield _listed(clause, body)
    elif comma and (closing["verb"] or closing["no"]) and ("," not in first or " or " in first):
        yield _listed(Clause([], clause.allows), first)
        yield _listed(replace(clause, allows=not clause.allows), last)
    else:
        first, _, doubtful = body.partition(",") if comma else ("", "", body)
        yield _listed(Clause([], clause.allows), first)
        yield Clause([f"{doubtful}{closing[0]}".strip()])


def _listed(clause: Clause, body: str) -> Clause:
    """The clause with its items, and with the condition that they or its rest may hold."""
    body = re.sub(r"[(:]| [-–—](?= )", " \\g<0> ", body)
    if found := _CONDITION.search(body):
        clause.condition, body = body[found.end() :], body[: found.start()]
    elif found := _CONDITION.search(clause.rest):
        clause.condition, clause.rest = clause.rest[found.end() :], clause.rest[: found.start()]
    if found:
        # "Allowed only if" forbids. What "allowed unless" comes to cannot be told.
        clause.allows = False if found["unless"] is None or clause.allows is False else None
    clause.items = [" ".join(item.split()) for item in _BETWEEN.split(body) if item.strip(" =")]
    return clause
