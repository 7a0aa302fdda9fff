"""The names of the scores that the default model gives."""

from collections.abc import Sequence

from comity.errors import InputError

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


def check_norm(name: str, names: Sequence[str], whose: str = "") -> str:
    if name not in names:
        raise InputError(f"{name!r}{whose} is not a score of this model, which has {', '.join(names)}.")
    return name
