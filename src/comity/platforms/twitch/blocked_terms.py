"""A channel's blocked terms, as terms and patterns of a rules file."""

import re
from typing import Literal, NamedTuple

from comity.lexicon.terms import MAX_TERM_LENGTH, spelling
from comity.platforms.twitch.helix import Helix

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


def _word_pattern(word: str) -> str:
    """A star is a wildcard only at a word's edge."""
    before, after = (r"\w*" if edge == "*" else "" for edge in (word[0], word[-1]))
    return before + _SPECIAL.sub(r"\\\g<0>", word.strip("*")) + after
