"""Whom an attack is aimed at, from replies, names and the words by which it refers to people."""

import re
from collections.abc import Collection

from comity.chat.names import Names
from comity.message import Message
from comity.rules.norms import Target
from comity.text.characters import plain

_SOMEONE = r"(?:guy|dude|girl|person|people|kids?|ones?|every(?:one|body)|any(?:one|body)|whoever)"
_OUTSIDERS = (
    r"devs?|developers?|ceo|executives?|president|minister|senator|governor|mayor|politicians?|congress\w*"
    r"|government|refs?|referee|coach|striker|casters?|journalists?|reviewers?|actor|actress|singer|rapper"
    r"|director|writers?|youtubers?|tiktok\w*|influencers?|celebrit\w+|customers?|(?:sub)?reddit|twitter"
    r"|(?:other|another|that) stream\w*|trump|biden|obama|elon|musk|putin|kanye|zuckerberg|bezos"
    rf"|(?:{_SOMEONE} )?(?:who )?(?:made|designed|wrote|balanced|directed) th\w+"
    r"|boss|manager|teacher|professor|ex|neighbou?r|landlord|roommate|coworker|classmate"
    r"|my (?:\w+ )?(?:brother|sister|mom|mum|mother|dad|father|cousin|uncle|aunt|wife|husband|friend|team\w*)"
)
_INSIDERS = (
    r"chat|chatters?|mods?|modding|moderators?|viewers|vips?|lurkers|raiders|backseaters|spammers|guests?"
    rf"|co.?host|duo|teammates?|on (?:voice|the call)|{_SOMEONE} (?:in here|here|above|\w+ing|(?:who |that )?"
    r"(?:just )?(?:said|says|typed|keeps|donated|asked|voted|redeemed|posted))"
)
_CUES = re.compile(
    r"\b(?:(?P<crowd>y.?all|you (?:guys|all|people|lot)|all (?:of )?you)"
    rf"|(?:(?:your|ur) )?(?:(?P<outside>{_OUTSIDERS})|(?P<inside>{_INSIDERS}))"
    r"|(?P<broadcaster>str[ie]+m+er|broadcaster)|(?P<you>you|your|youre|u|ur|yourself|urself))\b"
)
_ELSEWHERE = re.compile(r"\b(?:yesterday|last (?:week|night|year)s?|this morning|at (?:work|school)|their)\b")
_NAME = re.compile(r"((?<!\w)@)?(\w{3,})")
_READ = 500

# The kind of target, and a name for it, by which attacks on the same person are counted together.
Aim = tuple[Target, str]
_BROADCASTER: Aim = ("broadcaster", "")


def target_of(message: Message, text: str, names: Names, present: Collection[str]) -> Aim:
    """Abuse that refers to nobody is mostly meant for the broadcaster.

    :param present: the lower-case names of those who have just been chatting.
    """
    text = plain(text[:_READ]).lower()
    addressee = _addressee(message, text, names, present)
    cues = list(_CUES.finditer(text))
    if any(cue.lastgroup == "crowd" for cue in cues):
        return "inside", "chat"
    if any(cue.lastgroup == "you" for cue in cues):
        return addressee or (("inside", "chat") if "broadcaster" in message.roles else _BROADCASTER)
    found: list[tuple[int, Aim]] = [(match.start, _BROADCASTER) for match in names.own_terms.matches(text)]
    found = [one for one in found if one[0] > 1 or not cues]  # a name at the start only says who is told
    found += [(match.start, ("outside", match.term.term)) for match in names.streamers(text)]
    for cue in cues:
        kind: Target = "inside" if cue.lastgroup == "inside" else "outside"
        found.append((cue.start(), _BROADCASTER if cue.lastgroup == "broadcaster" else (kind, cue[0])))
    if found:
        return min(found)[1]
    return addressee or (("outside", "") if _ELSEWHERE.search(text) else _BROADCASTER)


def _addressee(message: Message, text: str, names: Names, present: Collection[str]) -> Aim | None:
    """The author replied to, or else the first name that is mentioned or belongs to a chatter."""
    named = [("@", message.reply_to.lower())] if message.reply_to else _NAME.findall(text)
    for mentioned, name in named:
        if mentioned and names.is_own(name):
            return _BROADCASTER
        if mentioned and name not in present and names.streamers(name):
            return "outside", name
        if mentioned or (name in present and name != message.author.lower() and not names.is_own(name)):
            return "inside", name
    return None
