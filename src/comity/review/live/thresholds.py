"""The scores from which a norm's action may be taken without a moderator. recipe/acting.py measures them."""

import json
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from comity.model.model import Part
from comity.review.communities import Communities

MEASURED = Path(__file__).with_name("thresholds.json")
# How far above the threshold for a flag a score must be, whatever the rules set that to.
MARGIN = 0.02


def fingerprint(part: Part) -> str:
    """A score that is trained anew comes from another part, with other heads."""
    arrays = part.heads.weights, part.heads.bias, part.screen.bias
    return blake2b(b"".join(array.tobytes() for array in arrays), digest_size=8).hexdigest()


@cache
def _measured() -> dict[str, Any]:
    return json.loads(MEASURED.read_bytes())


def measured(communities: Communities, channel: str, norm: str) -> dict[str, Any] | None:
    """The `threshold` for acting on a score, and what it rests on. `None` if the score alone never acts."""
    moderator = communities.moderator(channel)
    found = _measured()["fast" if communities.effort == "fast" else "auto"].get(norm)
    if not found or norm not in moderator.thresholds:
        return None
    learned = communities.learned(channel).under(moderator.rules)
    corrected = learned and norm in learned.correction.names
    if corrected or fingerprint(communities.model.part_for(norm)) != _measured()["part"]:
        return None
    return found | {"threshold": max(found["threshold"], round(moderator.thresholds[norm] + MARGIN, 4))}
