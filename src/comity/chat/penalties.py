"""From the rules that a message breaks to the one action that it calls for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from comity.chat.tallies import refreshed
from comity.message import Message
from comity.rules.actions import REVIEW, Action
from comity.rules.rules import Rule, Rules

_MOST_OFFENDERS, _MOST_OFFENCES = 5000, 20
NEVER_PUNISHED = frozenset(("broadcaster", "moderator", "staff", "shared_chat"))
_ONESELF = re.compile(r"\b(?:i|im|ive|me|my|myself|kms|imma)\b")
_ANOTHER = re.compile(r"\b(?:kys|(?:your|ur|him|her|them) ?sel(?:f|ves))\b")
_URGENCY = {"threat": 2.0, "doxing": 2.0, "discrimination": 1.0, "harassment": 0.5, "nsfw": 0.5}
IN_DANGER = 3.0


def is_own_self_harm(scores: Mapping[str, float], skeleton: str) -> bool:
    """In doubt it is the author's own, since punishing that is the worse mistake."""
    if re.search(r"\b(?:myself|kms)\b", skeleton) or max(scores["threat"], scores["harassment"]) < 0.5:
        return not _ANOTHER.search(skeleton) or bool(_ONESELF.search(skeleton))
    return bool(_ONESELF.search(skeleton)) and not _ANOTHER.search(skeleton)


def urgency(violations: Sequence[str], risk: float, in_danger: bool) -> float:
    base = IN_DANGER if in_danger else max(_URGENCY.get(norm, 0.0) for norm in violations)
    return round(base + 0.99 * risk, 4)


@dataclass(slots=True)
class _Offence:
    time: float
    message: int
    pardoned: bool = False


class Penalties:
    """Each author's offences that have not yet lapsed."""

    def __init__(self) -> None:
        self._offences: dict[str, list[_Offence]] = {}

    def action(
        self, broken: Sequence[Rule], message: Message, now: float, live: bool, rules: Rules
    ) -> Action:
        """The strongest of the rules' actions. A message is one offence, however many rules it breaks."""
        if not NEVER_PUNISHED.isdisjoint(message.roles):
            return REVIEW
        actions = [rule.action if live else rule.offline_action or rule.action for rule in broken]
        if any(action.kind == "penalty" for action in actions):
            offences = refreshed(self._offences, message.account, [], _MOST_OFFENDERS)
            standing = (
                offence for offence in offences[-_MOST_OFFENCES:] if 0 <= now - offence.time < rules.lapse
            )
            offences[:] = *standing, _Offence(now, _key(message))
            step = rules.step(sum(not offence.pardoned for offence in offences))
            actions = [step if action.kind == "penalty" else action for action in actions]
        return max(actions, key=lambda action: action.strength)

    def pardon(self, message: Message, pardoned: bool) -> None:
        for offence in reversed(self._offences.get(message.account, [])):
            if offence.message == _key(message) and offence.pardoned != pardoned:
                offence.pardoned = pardoned
                return


def _key(message: Message) -> int:
    return hash((message.id, message.time, message.text))
