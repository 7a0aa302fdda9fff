"""A community's rules, and the presets."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import get_args

from comity.rules.actions import REVIEW, Action
from comity.rules.norms import ABUSE, DESCRIPTIVE, SCORES, SIGNALS, Target
from comity.rules.patterns import Pattern
from comity.verdict import Cause

PRESETS = {
    "comments": ABUSE,
    "strict": (*(score for score in SCORES if score not in DESCRIPTIVE), "repetition", "incivility"),
    "twitch": (
        *ABUSE, "nsfw", "self_harm", "doxing", "illegal", "begging", "advertising", "repetition", "incivility"
    ),
}  # fmt: skip
# The links that the preset twitch lets through.
_FAMILIAR_LINKS = (
    "twitch.tv", "youtube.com", "youtu.be", "twitter.com", "x.com", "bsky.app", "reddit.com", "redd.it",
    "imgur.com", "gyazo.com", "streamable.com", "wikipedia.org", "fandom.com", "liquipedia.net",
    "steampowered.com", "spotify.com", "google.com", "7tv.app", "betterttv.com", "frankerfacez.com",
)  # fmt: skip
_RUNS_THE_CHANNEL = ("broadcaster", "moderator", "staff", "bot")


@dataclass(frozen=True)
class Rule:
    """What follows when one norm, signal, term or pattern is broken.

    :param limit: a norm's threshold or a signal's limit. `None` leaves a score's to the model.
    :param until: when the rule expires, in Unix seconds.
    """

    norm: str
    limit: float | None = None
    exempt: tuple[str, ...] = ()
    action: Action = REVIEW
    offline_action: Action | None = None
    targets: tuple[Target, ...] = get_args(Target)
    until: float = math.inf

    @classmethod
    def of(cls, norm: str) -> "Rule":
        """A norm's default. No role excuses abuse, and anyone's talk of self-harm should reach a person."""
        return cls(norm, exempt=() if norm in (*ABUSE, "self_harm") else _RUNS_THE_CHANNEL)


@dataclass(frozen=True)
class Rules:
    """The rules that are switched on. `terms` and `allowed` are keyed by a term's spelling.

    :param allowed: when each term that is hidden from the model stops being so.
    :param steps: the ladder of the action `penalty`.
    :param lapse: the seconds for which an offence counts.
    :param lean: whether the screen and the scout settle more texts, for speed where only flags matter.
    """

    norms: dict[str, Rule]
    signals: dict[str, Rule]
    terms: dict[str, Rule] = field(default_factory=dict)
    allowed: dict[str, float] = field(default_factory=dict)
    patterns: dict[Pattern, Rule] = field(default_factory=dict)
    links: tuple[str, ...] = ()
    languages: tuple[str, ...] = ("en",)
    streamers: tuple[str, ...] = ()
    emotes: tuple[str, ...] = ()
    knowledge: tuple[str, ...] = ()
    steps: tuple[Action, ...] = (Action("warn"), Action("timeout", 60), Action("timeout", 600))
    lapse: int = 86_400
    lean: bool = False

    @classmethod
    def preset(cls, name: str, trained: Iterable[str] = ()) -> "Rules":
        """:param trained: scores that the user trained, which are on in every preset."""
        norms = {norm: Rule.of(norm) for norm in (*PRESETS[name], *trained)}
        links = _FAMILIAR_LINKS if name == "twitch" else ()
        return cls(norms, signals_of(norms, bool(links)), links=links, lean=name == "twitch")

    @cached_property
    def _by_kind(self) -> dict[str, dict[str, Rule]]:
        patterns = {pattern.written: rule for pattern, rule in self.patterns.items()}
        return {"signal": self.signals, "term": self.terms, "pattern": patterns}

    def step(self, offence: int) -> Action:
        """The penalty for an author's first, second or later offence."""
        return self.steps[min(offence, len(self.steps)) - 1]

    def rule_for(self, cause: Cause) -> Rule:
        if cause.kind == "watch":
            return Rule(cause.norm)
        found = self._by_kind.get(cause.kind, {})
        return found.get(cause.name) or self.norms.get(cause.norm) or Rule.of(cause.norm)


def signal_rule(name: str, norms: dict[str, Rule]) -> Rule:
    """A signal takes after its norm."""
    norm, limit = SIGNALS[name]
    return replace(norms.get(norm) or Rule.of(norm), limit=limit)


def signals_of(norms: dict[str, Rule], links: bool) -> dict[str, Rule]:
    """The signals of the norms that are on. Plain links break a rule only where there is a list of them."""
    return {
        name: signal_rule(name, norms)
        for name, (norm, _) in SIGNALS.items()
        if (links if name == "links" else norm in norms)
    }
