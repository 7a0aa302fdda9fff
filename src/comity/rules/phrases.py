"""The rules that one text can break by what it plainly holds: terms, patterns, links and private details."""

import re
from collections.abc import Iterator

from comity.lexicon.terms import Term
from comity.rules.rules import Rules
from comity.text.details import private_details
from comity.text.fold import Folder
from comity.text.links import Link, links
from comity.text.words import Range
from comity.verdict import Cause

_DETAILS = {
    "phone": "a phone number",
    "address": "a street address",
    "email": "an e-mail address",
    "ip": "an IP address",
}

# As browsers read "/..", which leads out of an allowed path.
_CLIMBS = re.compile(r"[/\\](?:\.|%2e){2}")

Finding = tuple[Cause, Range]


class Phrases:
    """The rules in force at one moment. They hold until `expires`."""

    def __init__(self, rules: Rules, now: float) -> None:
        self._rules = rules
        self.terms = [Term(text, rule.norm) for text, rule in rules.terms.items() if rule.until > now]
        self.terms += [Term(text, state="allowed") for text, until in rules.allowed.items() if until > now]
        self._patterns = {pattern: rule for pattern, rule in rules.patterns.items() if rule.until > now}
        ends = (
            *(rule.until for rule in (*rules.terms.values(), *rules.patterns.values())),
            *rules.allowed.values(),
        )
        self.expires = min((end for end in ends if end > now), default=float("inf"))
        self._links = not rules.signals.keys().isdisjoint(("links", "disguised_links"))
        self._details = "details" in rules.signals
        self.searches = bool(self._patterns or self._links or self._details)

    def search(self, text: str, folded: str, folder: Folder) -> list[Finding]:
        """All but the terms, which the lexicon finds. Ranges index the original text."""
        found = list(self._matches(text, folded, folder)) if self._patterns else []
        if self._links:
            for link in links(text):
                found += self._unwelcome(link, text[link.start : link.end])
        if self._details:
            for start, end, kind in private_details(text):
                found.append((Cause("doxing", "signal", "details", _DETAILS[kind]), (start, end)))
        return found

    def _matches(self, text: str, folded: str, folder: Folder) -> Iterator[Finding]:
        for pattern, rule in self._patterns.items():
            place = pattern.find(text)
            if not place and folded != text and (place := pattern.find(folded)):
                place = folder.fold(text).origin(*place)
            if place:
                yield Cause(rule.norm, "pattern", pattern.written, f"the pattern {pattern.written}"), place

    def _unwelcome(self, link: Link, written: str) -> Iterator[Finding]:
        # Look-alike letters spell an allowed host and lead to another.
        posing = link.disguised and not written.isascii()
        if not posing and any(_covers(allowed, link) for allowed in self._rules.links):
            return
        for name, detail in (("disguised_links", "a disguised link"), ("links", "a link"))[
            not link.disguised :
        ]:
            if name in self._rules.signals:
                yield Cause("advertising", "signal", name, f"{detail} to {link.host}"), (link.start, link.end)


def _covers(allowed: str, link: Link) -> bool:
    host, slash, path = allowed.partition("/")
    if not f".{link.host}".endswith(f".{host}"):
        return False
    rest = link.path.lower().removeprefix(slash + path)
    return not path or (rest != link.path.lower() and rest[:1] in "/?#&" and not _CLIMBS.search(rest))
