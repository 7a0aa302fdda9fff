"""Cutting a sentence into clauses, each of which forbids or allows a list of things."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from comity.rules.prose.panel import QUOTED
from comity.rules.prose.punishments import Stated, take_punishments
from comity.rules.prose.vocabulary import ANY_ROLE, EMPTY, LANGUAGE, PERSON, SITE, TRAIT

_SHORT_FORMS = {
    r"['’`´]|[¤§]|https?://|www\.": "", r"\b(do|does|is|are) ?not\b": r"\1nt", r"\bwill not\b": "wont",
    r"\bcan ?not\b": "cant", r"\b(?:you are|ur)\b": "youre", r"\byou will\b": "youll", r"\b(e|i)\.(g|e)\b\.?": r"\1\2",
    r"\betc\.": "etc", r"\band/or\b": "or", r" ?& ?| \+ ": " and ", r"[.!…]+(?= |$)": "", r"\bw/o\b": "without",
}  # fmt: skip
_AND = r",? (?:and|n?or|und|y|et) |, ?| ?/ ?"
# A list of one of these is one thing: "English, German or Dutch only" is not three rules.
_LISTS = [
    re.compile(rf"(?<![\w.])(?:{kind})(?:(?:{_AND})(?:{kind})(?!\w| (?:can|may|will)\b))+")
    for kind in (LANGUAGE, SITE, PERSON, TRAIT, r"§\d+")
]
_FINE = (
    r"allowed|permitted|tolerated|accepted|acceptable|welcomed?|encouraged|appreciated|fine|ok|okay|alright|cool"
    r"|fair game|no problem|wanted"
)
_VERY = r"(?:(?:\w+ly|always|all|also|very|more than) )*"
_NO = (
    r"no(?! problem| go\b|-go| no\b|-no\b|$)(?: (?:room|place|tolerance) for)?|dont(?: (?:tolerate|allow|want|accept|do))?"
    r"|never|nothing|avoid|refrain from|stop|(?:zero|0)[ -]tolerance(?: policy)?(?: (?:for|of|on|towards?))?"
    r"|(?:wont|never) (?:tolerate|allow|accept)|(?:isnt|not) (?:the|a) place (?:for|to)|not to|(?:may|must|lets) not"
    r"|(?:stay away from|steer clear of)|cant|donts"
)
_YES = (
    r"feel free to|(?:i |we )?(?:dont mind|dont care about|have no problem with)|(?:i|we) (?:allow|welcome|encourage)"
    r"|dont (?:be afraid|hesitate) to|you (?:can|may)(?! not)|(?:youre|its|it is|im) (?:free|"
    rf"{_FINE}) (?:to|with)"
)
_CAN = (
    rf"(?:only )?(?P<roles>(?:(?:{ANY_ROLE})\+?)+) (?:only )?(?:can|may|(?:are )?(?:allowed|free) to)(?! not)"
)
_HEADING_NO = r"(?:not (?:allowed|ok|okay|welcome|tolerated)|banned|forbidden|prohibited|blocked|blacklisted)"
_OPENING = re.compile(
    rf"(?:(?:{'|'.join(sorted(EMPTY))}|i|sorry|simply|means|said),? )*?(?:(?P<yes>{_YES}|(?:{_FINE})(?=:|$))|{_CAN}"
    rf"|(?P<no>{_NO}|{_HEADING_NO}|(?P<aside>keep|leave)(?=.* (?:out|at the door|elsewhere|to yourself))"
    r"|(?:ask|get permission)(?: \w+){0,3} before))(?!\w):? ?"
)
_PUNISHING = (
    r"(?:=+>?|-+>|→|an?|the|youll|youre|you|will|may|can|could|is|are|be|being|gets?|getting|earns?|results?|"
    r"resulting|leads?|in|to|means|equals|or|else|and|with|risk|met|grounds|for|receive|\w+ly|instant|immediate|"
    r"permanent|automatic|straight|on sight|offen[cs]es?|first|1st|system|policy|rule|gives?|issued)"
)
_CLOSING = re.compile(
    rf"(?:^| |(?==))(?:(?P<no>(?:(?:isnt|arent|wont(?: ever)? be|(?:will |is |are )?never(?: be)?|not) {_VERY}(?:{_FINE})"
    rf"|(?:(?:is|are) {_VERY})?(?:banned|forbidden|prohibited|off.limits|unacceptable|unwelcome|an? no.[gn]o)"
    r"|(?:has|have) no place|(?:isnt|arent|no|nope)$|(?:out of (?:the )?(?:chat|here|it)|at the door|elsewhere"
    rf"|to yourself))|(?:{_PUNISHING} ?)*¤(?P<stated>\d+)(?: {_PUNISHING}\b(?<! for)(?<! you))*)"
    rf"|(?P<yes>(?P<verb>(?:is|are) )?{_VERY}(?:{_FINE})|(?:yes|sure)$|(?:all|as much as) you (?:want|like)))(?!\w)"
)
_CONDITION = re.compile(
    r"(?:^| )(?P<how>unless|except|without|until|other than|apart from|besides|only (?:if|when|with|after|from|for|by)"
    rf"|(?:(?:is|are) )?(?:for )?(?=(?:(?:{ANY_ROLE})\+?)+[ -]only$))"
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
    :param condition: what follows "unless" or the like.
    """

    items: list[str]
    allows: bool | None = None
    rest: str = ""
    condition: str = ""
    stated: Stated = ()
    quotes: list[str] = field(default_factory=list)


def clauses(sentence: str) -> list[Clause]:
    """In items, `§0` stands for the first quotation, and `+` joins a list of one kind."""
    quotes: list[str] = []

    def take(quoted: re.Match[str]) -> str:
        quotes.append(quoted[1] or quoted[2])
        return f"\0{len(quotes) - 1}"

    text = re.sub(QUOTED, take, sentence).lower()
    for long, short in _SHORT_FORMS.items():
        text = re.sub(long, short, text)
    text, stated = take_punishments(text.replace("\0", "§"))
    for kind in _LISTS:
        text = kind.sub(lambda found: re.sub(_AND, "+", found[0]), text)
    found = (clause for part in _NEW_CLAUSE.split(text) for clause in _read(part, stated))
    return [replace(clause, quotes=quotes) for clause in found]


def _read(text: str, stated: list[Stated]) -> Iterator[Clause]:
    if not (text := text.strip(" ,:()-–—")):
        return
    opening = _OPENING.match(text)
    body = text[opening.end() :] if opening else text
    clause = Clause([], opening and not (opening["no"] or opening["roles"]))
    if closing := _CLOSING.search(body):
        clause.rest, *later = re.split(r",| and | [-–—] |[(:]", body[closing.end() :], maxsplit=1)
        body = body[: closing.start()]
        if closing["stated"]:
            clause.stated = stated[int(closing["stated"])]
        if later and (not body or _CONDITION.match(later[0].strip())):
            clause.rest += f" {later.pop()}"
        if opening and clause.allows != bool(closing["yes"]):
            yield from _opposed(clause, body, closing)
        else:
            yield _listed(replace(clause, allows=bool(closing["yes"])), body)
        yield from _read("".join(later), stated)
    else:
        yield _listed(replace(clause, condition=(opening and opening["roles"]) or ""), body)


def _opposed(clause: Clause, body: str, closing: re.Match[str]) -> Iterator[Clause]:
    """ "No caps or links allowed" is one rule, and "no caps, links are allowed" is two."""
    first, comma, last = body.rpartition(",")
    if closing["yes"] and not closing["verb"] and (not comma or " or " in f" {last}"):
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
        clause.allows = False if found["how"].startswith("only") or not clause.allows else None
    elif found := _CONDITION.search(clause.rest):
        clause.condition, clause.rest = clause.rest[found.end() :], clause.rest[: found.start()]
        clause.allows = False if found["how"].startswith("only") or not clause.allows else None
    clause.items = [" ".join(item.split()) for item in _BETWEEN.split(body) if item.strip(" =")]
    return clause
