"""What rules come to, as plain JSON values."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Protocol

from comity.model.model import Model
from comity.rules.actions import spelled
from comity.rules.norms import CHANNEL_NORMS
from comity.rules.rules import Rule, Rules


class Effect(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def value(self) -> str: ...


def describe(
    rules: Rules, model: Model, effects: Callable[[str, Mapping[str, int]], Sequence[Effect]]
) -> dict[str, Any]:
    """`links`, `languages` and `streamers` are `None` where their rule is off.

    :param effects: `comity.chat.knowledge.effects`, which this layer cannot import.
    """
    thresholds = CHANNEL_NORMS | model.thresholds("auto")
    phrases = {"term": rules.terms, "pattern": {p.written: rule for p, rule in rules.patterns.items()}}
    described: dict[str, Any] = {
        "norms": [
            {"name": name, "threshold": rule.limit or thresholds[name], **_consequences(rule)}
            | ({"targets": list(rule.targets)} if name in ("harassment", "threat") else {})
            for name, rule in rules.norms.items()
        ],
        "signals": [
            {"name": name, "norm": rule.norm, "limit": rule.limit, **_consequences(rule)}
            for name, rule in rules.signals.items()
        ],
        "phrases": [
            {"kind": kind, "text": text, "norm": rule.norm, **_consequences(rule), **_expiry(rule.until)}
            for kind, found in phrases.items()
            for text, rule in found.items()
        ],
        "allowed": [{"text": text, **_expiry(until)} for text, until in rules.allowed.items()],
        "links": list(rules.links) if "links" in rules.signals else None,
        "languages": list(rules.languages) if "language" in rules.norms else None,
        "streamers": list(rules.streamers) if "other_streamers" in rules.norms else None,
        "emotes": list(rules.emotes),
        "knowledge": [
            {"statement": text, "effects": [told(one, rules) for one in effects(text, model.vocabulary)]}
            for text in rules.knowledge
        ],
    }
    used = any(
        "penalty" in (rule["action"], rule["offline_action"])
        for rule in (*described["norms"], *described["signals"], *described["phrases"])
    )
    ladder = {"steps": list(map(str, rules.steps)), "lapse": spelled(rules.lapse), "used": used}
    return described | {"penalties": ladder}


def _consequences(rule: Rule) -> dict[str, Any]:
    offline = rule.offline_action or rule.action
    return {"exempt": list(rule.exempt), "action": str(rule.action), "offline_action": str(offline)}


def _expiry(until: float) -> dict[str, Any]:
    moment = None if until == math.inf else datetime.fromtimestamp(until, UTC).astimezone()
    return {"until": moment and moment.isoformat(" ", "minutes"), "expired": until <= time.time()}


def told(effect: Effect, rules: Rules) -> str:
    idle = effect.kind in ("likelier", "welcome") and effect.value not in rules.norms
    return f"no effect, since {effect.value} is off" if idle else str(effect)
