"""Perspective's attributes, as functions of our scores."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from comity.model.arrays import Floats
from comity.rules.rules import Rule, Rules

# For some of Perspective's toxicity scores, ours that as many texts reach. recipe/perspective.py fits it.
SCALE = Path(__file__).with_name("scale.json")

SCORE_OF = {
    "TOXICITY": "toxicity",
    "SEVERE_TOXICITY": "severe_toxicity",
    "IDENTITY_ATTACK": "discrimination",
    "INSULT": "harassment",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "SEXUALLY_EXPLICIT": "nsfw",
    "SPAM": "advertising",
}
#: With these on, the screen lets through to the encoder whatever may be high in a score that we serve.
RULES = Rules({name: Rule.of(name) for name in SCORE_OF.values()}, {}, lean=True)
_PRODUCTION = ("TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT")
#: Each name that can be asked for, with the attribute that answers it.
SERVED = {
    **{name: name for name in (*SCORE_OF, "LIKELY_TO_REJECT")},
    **{f"{name}_EXPERIMENTAL": name for name in _PRODUCTION},
    "OBSCENE": "PROFANITY",
}
#: The attributes that Perspective had and we cannot score.
UNSERVED = frozenset({
    "TOXICITY_FAST", "FLIRTATION", "ATTACK_ON_AUTHOR", "ATTACK_ON_COMMENTER", "INCOHERENT", "INFLAMMATORY",
    "UNSUBSTANTIAL", "AFFINITY_EXPERIMENTAL", "COMPASSION_EXPERIMENTAL", "CURIOSITY_EXPERIMENTAL",
    "NUANCE_EXPERIMENTAL", "PERSONAL_STORY_EXPERIMENTAL", "REASONING_EXPERIMENTAL", "RESPECT_EXPERIMENTAL",
})  # fmt: skip


def attributes(scores: Mapping[str, Floats]) -> dict[str, Floats]:
    found = {attribute: scores[name] for attribute, name in SCORE_OF.items()}
    found["TOXICITY"] = np.interp(found["TOXICITY"], *_scale())
    return found | {"LIKELY_TO_REJECT": np.max(list(found.values()), axis=0)}


@cache
def _scale() -> tuple[Floats, Floats]:
    knots = json.loads(SCALE.read_bytes())["toxicity"]
    return np.array([0, *knots.values(), 1]), np.array([0, *map(float, knots), 1])
