"""The punishments that a sentence states."""

import re

from comity.rules.actions import LONGEST_TIMEOUT, Action, duration

# One action, or the steps of a ladder.
Stated = tuple[Action, ...]

_NUMBERS = {
    "a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10, "fifteen": 15,
    "twenty": 20, "thirty": 30,
}  # fmt: skip
_LENGTH = re.compile(
    rf"\b(?P<count>[1-9]\d{{0,5}}|(?:{'|'.join(_NUMBERS)})(?=[ -]))[ -]?"
    r"(?P<unit>sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|[smhd])s?\b"
)
_ANY_LENGTH = re.sub(r"\?P<\w+>", "?:", _LENGTH.pattern)
_PUNISHMENT = re.compile(
    rf"\b(?:(?P<strikes>[1-9]|two|three|four|five)[ -](?:strikes?|warnings)(?: and youre out)?"
    rf"|(?:{_ANY_LENGTH} )?(?:(?P<timeout>time[ -]?outs?|timed[ -]out|muted?)"
    # "Links are banned" and "banned words" only forbid.
    r"|(?P<ban>(?:perma|insta|auto)[ -]?ban(?:ned)?|perma|bans?|bann?able"
    r"|(?<!^)(?<!is )(?<!are )(?<!strictly )banned(?! (?:words?|phrases?|terms?|topics?)))"
    rf"|(?P<warn>warning|warned)|(?P<delete>deleted|removed|purged))(?: (?:for|of) {_ANY_LENGTH})?)\b"
)
_IN_TURN = re.compile(r"\b(?:then|second|2nd|next|after that|followed by)\b|>|→")
_ONE_OF = re.compile(r" ?(?:or|/|and/or|and|,) ?(?:an? )?(?:even )?(?:permanent(?:ly)? )?")
_USUAL_TIMEOUT = 600  # Twitch's, when no length is given


def take_punishments(sentence: str) -> tuple[str, list[Stated]]:
    """The sentence with `¤0`, `¤1` and so on in the places of its punishments, and those."""
    found = list(_PUNISHMENT.finditer(sentence))
    if not found:
        return sentence, []
    start, end = found[0].start(), found[-1].end()
    if found[0]["strikes"] or (len(found) > 1 and _IN_TURN.search(sentence, start, end)):
        return f"{sentence[:start]}¤0{sentence[end:]}", [_ladder(found)]
    parts, stated, at = [], list[Stated](), 0
    for one in found:
        # Of "a timeout or a ban", the first is taken.
        if not (stated and _ONE_OF.fullmatch(sentence, at, one.start())):
            parts.append(f"{sentence[at : one.start()]}¤{len(stated)}")
            stated.append((_action(one),))
        at = one.end()
    return "".join(parts) + sentence[at:], stated


def _ladder(found: list[re.Match[str]]) -> Stated:
    named = tuple(_action(one) for one in found if not one["strikes"])
    if not found[0]["strikes"] or len(named) > 1:
        return named
    warnings = _count(found[0]["strikes"]) - ("strike" in found[0][0])
    return (Action("warn"),) * warnings + (named or (Action("ban"),))


def _action(found: re.Match[str]) -> Action:
    if found["warn"] or found["delete"]:
        return Action("warn" if found["warn"] else "delete")
    if length := _LENGTH.search(found[0]):
        seconds = duration(f"{_count(length['count'])}{length['unit'][0]}")
        return Action("timeout", min(seconds, LONGEST_TIMEOUT))
    return Action("ban") if found["ban"] else Action("timeout", _USUAL_TIMEOUT)


def _count(written: str) -> int:
    return _NUMBERS.get(written) or int(written)
