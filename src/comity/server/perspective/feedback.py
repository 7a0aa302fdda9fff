"""What a suggested score says, and which community it belongs to."""

import json
import re
from hashlib import blake2b

from comity.review.communities import CHANNEL_NAME
from comity.review.decisions import Decision
from comity.server.perspective.attributes import SERVED
from comity.server.perspective.errors import invalid, unknown_attribute
from comity.server.perspective.shapes import SuggestCommentScoreRequest

_ATTACKS = ("TOXICITY_FAST", "ATTACK_ON_AUTHOR", "ATTACK_ON_COMMENTER", "INFLAMMATORY")
_DERIVED = re.compile(r".*@[0-9a-f]{12}")


def community_name(label: str) -> str:
    """A channel's name for any label. No two labels share one, not even those that differ only in case."""
    if re.fullmatch(CHANNEL_NAME, label) and label.lower() == label and not _DERIVED.fullmatch(label):
        return label
    readable = "-".join(re.findall(r"[a-z0-9_][a-z0-9_.]*", label.lower()))[:80] or "site"
    return f"{readable}@{blake2b(label.encode(), digest_size=6).hexdigest()}"


def comment_id(asked: SuggestCommentScoreRequest) -> str:
    """A token alone will not do: Coral has one for each comment, but the widget has one for each visit."""
    named = json.dumps([asked.client_token, asked.session_id, asked.comment.text])
    return blake2b(named.encode(), digest_size=16).hexdigest()


def decision(asked: SuggestCommentScoreRequest, actor: str) -> Decision:
    """Swearing can be friendly, so it decides only when nothing else is given."""
    scores = {}
    for name, given in asked.attribute_scores.items():
        found = [given.summary_score] if given.summary_score else [span.score for span in given.span_scores]
        if not found:
            raise invalid(f"Missing scores for attribute {name}")
        scores[name] = max(score.value for score in found)
    if not scores:
        raise invalid("Missing attribute_scores")
    faults = {name: value for name, value in scores.items() if name in SERVED or name in _ATTACKS}
    if not faults:
        raise unknown_attribute(next(iter(scores)))
    deciding = [value for name, value in faults.items() if SERVED.get(name) != "PROFANITY"] or faults.values()
    return Decision("remove" if max(deciding) >= 0.5 else "approve", actor, "feedback", scores=scores)
