"""The people that a message names: the broadcaster, other streamers, and whom an attack is aimed at."""

import re
from collections.abc import Container, Iterable
from pathlib import Path

from comity.chat.window import Line
from comity.lexicon.lexicon import Lexicon, Match
from comity.lexicon.terms import Term, spelling
from comity.rules.norms import Target

# The second paragraph holds names that are also ordinary words or first names.
_FAMOUS, _AMBIGUOUS = map(str.split, (Path(__file__).parent / "streamers.txt").read_text().split("\n\n"))
_BROADCASTING = re.compile(r"\b(?:stream\w*|raid\w*|twitch|collab\w*|channel|is live|went live)\b")
_SECOND = r"you|your|youre|u|ur|ya|yourself|urself"
_INSIDERS = re.compile(
    r"\b(?:chat|chatters?|mods?|moderators?|viewers|subs|vips?|lurkers|guests?|co ?host|duo|teammates?"
    r"|y ?all|you (?:guys|all|people|lot)|all of you|(?:every|any)(?:one|body) (?:in )?here"
    r"|(?:guy|dude|person|kid) above"
    r"|whoever|(?:guy|dude|person|people|kid|one) (?:who|that) (?:\w+ )?(?:said|typed|keeps|donated|asked)"
    r"|(?:guy|dude|person|people|kid)s? (?:spamming|typing|asking|saying))\b"
)
_OUTSIDERS = re.compile(
    r"\b(?:devs?|developers?|ceo|president|minister|senator|governor|mayor|politicians?|congress\w*|government"
    r"|refs?|referee|coach|journalists?|reviewers?|actor|actress|singer|rapper|director|writers?|youtubers?"
    r"|influencers?|celebrit\w+|(?:other|that) streamers?|(?:made|designed|wrote|balanced|directed) th\w+"
    r"|trump|biden|obama|elon|musk|putin|kanye|zuckerberg|bezos"
    r"|my (?:\w+ )?(?:boss|manager|teacher|professor|ex|neighbou?r|landlord|roommate|coworker|brother|sister"
    r"|mom|mum|dad|cousin|uncle|aunt|wife|husband|friend|classmate))\b"
)
_STREAMER = re.compile(r"\b(?:str[ie]+m+er|broadcaster)\b")
_ADDRESSED = re.compile(rf"\b(?:{_SECOND})\b")


class Names:
    """:param own: the channel's name and the broadcaster's other names."""

    def __init__(self, own: Iterable[str], streamers: Iterable[str]) -> None:
        self._own = {spelling(name) for name in own} - {""}
        self._own_terms = Lexicon(map(Term, self._own))
        self._listed = {spelling(name) for name in streamers} - self._own
        famous = (name for name in (*_FAMOUS, *_AMBIGUOUS) if not self._is_own(name))
        self._others = Lexicon(map(Term, (*famous, *self._listed)))

    def _is_own(self, name: str) -> bool:
        """People shorten a name, and channels lengthen it with TV or the like."""
        name = name.replace("_", " ")
        return any(name == own or (len(name) > 2 and name in own.replace(" ", "")) for own in self._own)

    def streamers(self, folded: str) -> list[Match]:
        found = self._others.matches(folded)
        sure = [m for m in found if m.term.term in self._listed or m.term.term not in _AMBIGUOUS]
        return found if len(sure) < len(found) and _BROADCASTING.search(folded.lower()) else sure

    def target(self, line: Line, present: Container[str]) -> tuple[Target, str]:
        """The kind of target, and a name for it. Abuse that names nobody is mostly for the broadcaster."""
        words = line.shape.skeleton
        reply = line.message.reply_to
        for name in (*([reply.lower()] if reply else ()), *line.shape.mentions):
            if self._is_own(name):
                if _ADDRESSED.search(words) or not (_INSIDERS.search(words) or _OUTSIDERS.search(words)):
                    return "broadcaster", ""
            elif name not in present and self.streamers(name):
                return "outside", name
            else:
                return "inside", name
        if "broadcaster" in line.message.roles:
            return "inside", "chat"
        return self._unaddressed(line, present)

    def _unaddressed(self, line: Line, present: Container[str]) -> tuple[Target, str]:
        """The first person whom the text refers to."""
        words = line.shape.skeleton
        found: list[tuple[int, Target, str]] = [(len(words), "broadcaster", "")]
        found += [(match.start, "broadcaster", "") for match in self._own_terms.matches(words)]
        found += [(match.start, "outside", match.term.term) for match in self.streamers(words)]
        for name in re.findall(r"\w{4,}", line.message.text[:500].lower()):
            if name in present and name != line.message.author.lower() and not self._is_own(name):
                found.append((words.find(name.partition("_")[0]), "inside", name))
        cues: tuple[tuple[re.Pattern[str], Target], ...] = (
            (_INSIDERS, "inside"),
            (_OUTSIDERS, "outside"),
            (_STREAMER, "broadcaster"),
            (_ADDRESSED, "broadcaster"),
        )
        for pattern, target in cues:
            if cue := pattern.search(words):
                found.append((cue.start(), target, "" if target == "broadcaster" else cue[0]))
        return min(found, key=lambda one: one[0])[1:]
