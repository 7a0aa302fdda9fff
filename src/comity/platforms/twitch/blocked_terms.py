"""A channel's blocked terms, as terms and patterns of a rules file."""

import math
import re
from typing import Literal, NamedTuple

import tomli_w

from comity.lexicon.terms import MAX_TERM_LENGTH, spelling
from comity.model.model import Model
from comity.platforms.twitch.helix import Helix
from comity.rules.file import parse_rules
from comity.rules.schema import MOST_PATTERNS

_WORDS = re.compile(r"[^\W_]+(?:[ '’-][^\W_]+)*")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")
_LETTER = re.compile(r"\w", re.ASCII)


class BlockedTerm(NamedTuple):
    """`text` is a term if `written` is plain words, and otherwise a pattern in RE2."""

    written: str
    kind: Literal["term", "pattern"]
    text: str


async def fetch(helix: Helix, channel: str) -> list[BlockedTerm]:
    where = await helix.moderating(channel, "moderator:read:blocked_terms")
    query, written = where._asdict() | {"first": 100}, list[str]()
    while True:
        page = await helix.call("GET", "/moderation/blocked_terms", query)
        # AutoMod blocks a term for a while when a moderator denies a message.
        written += (term["text"] for term in page["data"] if not term.get("expires_at"))
        cursor = (page.get("pagination") or {}).get("cursor")
        if not page["data"] or cursor in (None, "", query.get("after")):
            return list(filter(None, map(converted, dict.fromkeys(written))))
        query["after"] = cursor


def converted(written: str) -> BlockedTerm | None:
    """Nothing comes of wildcards alone."""
    if not (words := [word for word in written.lower().split() if word.strip("*")]):
        return None
    text = " ".join(words)
    spelled_out = all(len(word) == 1 for word in spelling(text).split())
    if _WORDS.fullmatch(text) and len(text) <= MAX_TERM_LENGTH and not spelled_out:
        return BlockedTerm(written, "term", text)
    # RE2's word boundary knows only ASCII.
    start, end = (r"\b" if _LETTER.match(edge) else "" for edge in (text[0], text[-1]))
    return BlockedTerm(written, "pattern", start + r"\s+".join(map(_word_pattern, words)) + end)


def with_blocked_terms(toml: str, name: str, terms: list[BlockedTerm], model: Model) -> tuple[str, int]:
    """A rules file's text with the terms that it lacks, and how many those are. What it says of one stands.

    :param name: what errors call the text.
    """
    rules = parse_rules(toml, name, model)
    held = "|".join(["", *(pattern.written for pattern in rules.patterns), ""])
    spelled = {spelling(term.text): term.text for term in terms if term.kind == "term"}
    words = [text for key, text in spelled.items() if key not in rules.terms and key not in rules.allowed]
    patterns = list(
        {term.text: 0 for term in terms if term.kind == "pattern" and f"|{term.text}|" not in held}
    )
    # Where there are more than a file may hold, several share one.
    size = math.ceil(len(patterns) / max(MOST_PATTERNS - len(rules.patterns), 1)) or 1
    joined = ("|".join(patterns[start : start + size]) for start in range(0, len(patterns), size))
    tables = [
        *("[[terms]]\n" + tomli_w.dumps({"text": text}) for text in words),
        *("[[patterns]]\n" + tomli_w.dumps({"regex": regex}) for regex in joined),
    ]
    if tables:
        toml = "\n".join([*re.split(r"\r\n?|\n", toml.rstrip()), "", "# Blocked on Twitch", *tables])
        parse_rules(toml, f"{name} with the blocked terms", model)
    return toml, len(words) + len(patterns)


def _word_pattern(word: str) -> str:
    """A star is a wildcard only at a word's edge."""
    before, after = (r"\w*" if edge == "*" else "" for edge in (word[0], word[-1]))
    return before + _SPECIAL.sub(r"\\\g<0>", word.strip("*")) + after
