"""The names of scores, norms and signals."""

from collections.abc import Sequence
from typing import Literal

from comity.errors import InputError
from comity.message import ROLES

# Scores that describe a text without being a rule that it breaks.
DESCRIPTIVE = ("toxicity", "severe_toxicity")
ABUSE = ("harassment", "discrimination", "threat")
SCORES = (
    *DESCRIPTIVE,
    "profanity",
    "harassment",
    "threat",
    "discrimination",
    "nsfw",
    "self_harm",
    "doxing",
    "illegal",
    "spoiler",
    "controversial",
    "begging",
    "advertising",
    "backseating",
)
# Norms that only a channel can judge, with their default thresholds. That of incivility is a risk.
CHANNEL_NORMS = {"repetition": 0.5, "other_streamers": 0.5, "language": 0.5, "incivility": 0.25}
# The 15 norms of Moon et al. 2023 in their 8 groups. The paper counts a threat as harassment.
GROUPS = {
    "discrimination": ("discrimination",),
    "hib": ("harassment", "threat"),
    "privacy": ("doxing",),
    "inappropriate": ("nsfw", "self_harm", "illegal", "spoiler"),
    "off_topic": ("controversial", "begging"),
    "spam": ("repetition", "advertising"),
    "meta_rules": ("backseating", "other_streamers", "language"),
    "incivility": ("incivility",),
}
# What is measured rather than learned: each signal's norm and, if it counts something, its default limit.
SIGNALS: dict[str, tuple[str, int | None]] = {
    "repeats": ("repetition", 4),
    "flood": ("repetition", 9),
    "walls": ("repetition", 120),
    "capitals": ("repetition", 60),
    "art": ("repetition", 40),
    "zalgo": ("repetition", 12),
    "waves": ("repetition", 5),
    "copies": ("repetition", None),
    "links": ("advertising", None),
    "disguised_links": ("advertising", None),
    "details": ("doxing", None),
}

# A regular is anyone whom the channel has seen chat a few times.
EXEMPTIBLE = (*ROLES, "regular")

# Whom harassment is aimed at: `inside` is anyone else in the broadcast.
Target = Literal["broadcaster", "inside", "outside"]


def check_norm(name: str, names: Sequence[str], whose: str = "") -> str:
    if name not in names:
        raise InputError(f"{name!r}{whose} is not a score of this model, which has {', '.join(names)}.")
    return name


def check_term_norm(name: str, scores: Sequence[str], term: str) -> None:
    """A term may also break a norm that the model has no score for."""
    if name not in CHANNEL_NORMS:
        check_norm(name, scores, f", the norm of your term {term!r},")
