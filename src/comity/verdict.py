"""What Comity says about one text."""

from dataclasses import dataclass, field
from typing import Any, Literal

Reason = Literal["known_term", "new_term", "implicit"]


@dataclass(frozen=True, slots=True)
class Span:
    """Words that carry a score. `start` and `end` index the original text; `term` is the plain spelling."""

    start: int
    end: int
    term: str
    weight: float


@dataclass(frozen=True, slots=True)
class Cause:
    """One way in which a text breaks a norm.

    :param name: which score, signal, term, pattern or knowledge statement it was.
    :param detail: the same in words, such as "a link to prize.example".
    """

    norm: str
    kind: Literal["score", "signal", "term", "pattern", "knowledge", "watch"]
    name: str
    detail: str

    @classmethod
    def of_score(cls, name: str, score: float) -> "Cause":
        return cls(name, "score", name, f"a score of {score:.2f}")


@dataclass(frozen=True, slots=True)
class Verdict:
    """The judgement on one text.

    :param violations: the norms broken, the highest score first.
    :param scores: every score of the model, from 0 to 1, whether or not its norm is switched on.
    :param reason: what a flag rests on. `None` when the text is not flagged.
    :param language: `"en"`, or the code of the other language that the text is in.
    :param causes: the rules behind the violations.
    """

    violations: list[str]
    scores: dict[str, float]
    reason: Reason | None
    spans: list[Span]
    language: str
    causes: list[Cause] = field(default_factory=list)

    @property
    def flagged(self) -> bool:
        return bool(self.violations)

    @property
    def covered(self) -> bool:
        """Whether the model covers the text's language. If not, abuse in it can go unseen."""
        return self.language == "en"

    def to_dict(self) -> dict[str, Any]:
        """The verdict as plain JSON values."""
        return {
            "flagged": self.flagged,
            "violations": self.violations,
            "reason": self.reason,
            "spans": [
                {"start": s.start, "end": s.end, "term": s.term, "weight": s.weight} for s in self.spans
            ],
            "causes": [
                {"norm": c.norm, "kind": c.kind, "name": c.name, "detail": c.detail} for c in self.causes
            ],
            "language": self.language,
            "covered": self.covered,
            "scores": self.scores,
        }
