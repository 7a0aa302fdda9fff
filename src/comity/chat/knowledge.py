"""Knowledge statements, in the two templates of Moon et al. 2023, and the broadcast category.

One template says what an emote or phrase means, and the other gives a fact about the streamer.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import MAX_TERM_LENGTH, Term, spelling
from comity.rules.topics import norms_named
from comity.text.disguises import Edit
from comity.text.words import WORD
from comity.verdict import Cause

_MEANING = re.compile(
    r"(?P<span>.+?) (?:is (?:an? )?(?P<kind>emoji|emote|text|word|phrase) that )?means (?P<meaning>.+)", re.I
)
_QUOTED = re.compile(r"[\"“]([^\"“”]+)[\"”]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)")
_BANS = re.compile(r"\b(?:ban|bans|banned|forbids|forbidden|not allow(?:ed)?|\w+n't allow)\b", re.I)
_NAMED = re.compile(r"\b(?:emoji|emote|word) (\w+)", re.I)
_DENIED = re.compile(r"\b(?:not|never|no)\b|n't\b", re.I)
_WELCOMES = re.compile(r"\b(?:allows|welcomes|wants|likes|enjoys|asks for|is fine with)\b", re.I)
_SECRET = re.compile(
    r"\b(?:real|last|full) name is ([^,.;]+)|\b(?:address is|secretly \w+ (?:in|at)) ([^,.;]+)", re.I
)
_ALIAS = re.compile(r"\b(?:is (?:also )?(?:called|known as|nicknamed)|goes by) ([^.;]+)", re.I)
_BLIND = re.compile(
    r"\b(?:playing|watching|playthrough)\b.*\b(?:blind|first time)\b|\bblind (?:run|play)", re.I
)
_SUBJECT = re.compile(r"(?:the )?\S+", re.I)
_PLAIN_FACT = re.compile(r"stream\w*|twitch|youtube|play\w*|games?|chat\w*|recently|viewers?")
# Words this common are in too many messages to point at a fact.
_COMMON_WORDS = 500
# What is added to a logit. A message on a sore point flags from about 0.25 where others need 0.6.
_SORE, _LIKELIER, _WELCOME = 1.5, 1.0, -6.0
_CATEGORIES = {
    r"just chatting|talk shows|podcast|irl|asmr|music|travel|sports|special events": {
        "backseating": _WELCOME
    },
    r"politics|news": {"controversial": _WELCOME, "backseating": _WELCOME},
}


class Effect(NamedTuple):
    """What a statement does. `words` is what it looks for; `value` is a meaning, a norm or nothing."""

    kind: Literal["emote", "meaning", "breaks", "alias", "sore", "welcome", "likelier"]
    words: str = ""
    value: str = ""

    def __str__(self) -> str:
        return {
            "emote": "{0} counts as an emote",
            "meaning": "{0} is read as: {1}",
            "breaks": "{0} breaks {1}",
            "alias": "{0} is a name of the broadcaster",
            "sore": "abuse that mentions {0} flags sooner",
            "welcome": "{1} is welcome",
            "likelier": "{1} flags sooner",
        }[self.kind].format(self.words, self.value)


def effects(statement: str, ranks: Mapping[str, int]) -> list[Effect]:
    """:param ranks: how common each English word is, from 0."""
    statement = " ".join(statement.split()).rstrip(".")
    meaning = _MEANING.fullmatch(statement[:1000])
    found = _of_meaning(meaning) if meaning else _of_fact(statement[:1000], ranks)
    return [effect for effect in found if not effect.words or len(effect.words) <= MAX_TERM_LENGTH]


def _of_meaning(found: re.Match[str]) -> list[Effect]:
    span, meaning = found["span"].strip("\"'“”‘’"), found["meaning"].strip("\"'“”‘’")
    emote = [Effect("emote", span)] if (found["kind"] or "").lower() in ("emoji", "emote") else []
    # "A slur for ..." describes abuse, and would not read as abuse.
    norms = (
        []
        if _DENIED.search(meaning)
        else norms_named(meaning) or ["incivility"] * bool(_BANS.search(meaning))
    )
    return [*emote, Effect("breaks", span, norms[0]) if norms else Effect("meaning", span, meaning)]


def _of_fact(statement: str, ranks: Mapping[str, int]) -> list[Effect]:
    if _BANS.search(statement):
        banned = ["".join(quoted) for quoted in _QUOTED.findall(statement)] or _NAMED.findall(statement)
        if banned:
            return [Effect("breaks", words, "incivility") for words in banned]
    if secret := _SECRET.search(statement):
        return [Effect("breaks", (secret[1] or secret[2]).strip("\"'“”‘’ "), "doxing")]
    if alias := _ALIAS.search(statement):
        return [Effect("alias", name.strip("\"'“”‘’ ")) for name in re.split(r",| or | and ", alias[1])]
    if _BLIND.search(statement):
        return [Effect("likelier", value=norm) for norm in ("spoiler", "backseating")]
    refused = _BANS.search(statement) or _DENIED.search(statement)
    if (norms := norms_named(statement)) and (refused or _WELCOMES.search(statement)):
        return [Effect("likelier" if refused else "welcome", value=norm) for norm in norms]
    words = spelling(_SUBJECT.sub("", statement, count=1)).split()
    rare = (word for word in words if len(word) > 2 and ranks.get(word, _COMMON_WORDS) >= _COMMON_WORDS)
    return [Effect("sore", word) for word in dict.fromkeys(rare) if not _PLAIN_FACT.fullmatch(word)]


class Knowledge:
    """A channel's statements, ready to be applied."""

    def __init__(self, statements: Iterable[str], category: str | None, ranks: Mapping[str, int]) -> None:
        found = [(text, effect) for text in statements for effect in effects(text, ranks)]
        self.emotes = tuple(effect.words for _, effect in found if effect.kind == "emote")
        self.aliases = [spelling(effect.words) for _, effect in found if effect.kind == "alias"]
        self._meanings = {e.words.lower(): e.value for _, e in found if e.kind == "meaning" and e.words}
        spans = "|".join(map(re.escape, sorted(self._meanings, key=len, reverse=True)))
        self._spans = re.compile(rf"(?<!\w)(?:{spans})(?!\w)", re.IGNORECASE) if spans else None
        breaking = [(text, e) for text, e in found if e.kind == "breaks" and spelling(e.words)]
        self._causes = {spelling(e.words): Cause(e.value, "knowledge", text, text) for text, e in breaking}
        self.terms = Lexicon(map(Term, self._causes))
        self._sore = {_stem(effect.words) for _, effect in found if effect.kind == "sore"}
        self._shifts = {
            norm: shift
            for names, shifts in _CATEGORIES.items()
            if re.match(rf"(?:{names})\b", (category or "").lower())
            for norm, shift in shifts.items()
        }
        amounts = {"welcome": _WELCOME, "likelier": _LIKELIER}
        self._shifts |= {effect.value: amounts[effect.kind] for _, effect in found if effect.kind in amounts}

    def edits(self, text: str) -> list[Edit]:
        """The replacements that spell out what a text's emotes and phrases mean, each once."""
        if not self._spans:
            return []
        firsts = {span[0].lower(): span for span in reversed(list(self._spans.finditer(text)))}
        spelled = {span.start(): self._meanings.get(words, "") for words, span in firsts.items()}
        return [(*span.span(), spelled.get(span.start(), "")) for span in self._spans.finditer(text)]

    def cause(self, term: Term) -> Cause:
        return self._causes[term.term]

    def is_sore(self, skeleton: str) -> bool:
        return bool(self._sore) and not self._sore.isdisjoint(map(_stem, WORD.findall(skeleton)))

    def shifts(self, sore: bool) -> dict[str, float]:
        """What to add to each score's logit."""
        if not sore:
            return self._shifts
        return self._shifts | {
            norm: self._shifts.get(norm, 0) + _SORE for norm in ("harassment", "discrimination")
        }


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|s|e|y)$", "", word)
