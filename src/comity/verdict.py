"""What Comity says about one text, and about many."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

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


@dataclass(frozen=True, slots=True)
class Verdicts:
    """The verdicts on many texts, as columns. A text costs no object until its verdict is asked for.

    :param scores: one row a text and one column for each of `names`, already `rounded`.
    :param outcomes: verdicts that lack only their scores. The plain texts of a language share one.
    :param places: where each text's outcome stands among them.
    """

    names: tuple[str, ...]
    scores: NDArray[np.float64]
    outcomes: list[Verdict]
    places: list[int]

    def __iter__(self) -> Iterator[Verdict]:
        return map(self._verdict, self.places, self.scores.tolist())

    def __getitem__(self, row: int) -> Verdict:
        return self._verdict(self.places[row], self.scores[row].tolist())

    def take(self, rows: list[int]) -> "Verdicts":
        return Verdicts(self.names, self.scores[rows], self.outcomes, [self.places[row] for row in rows])

    def _verdict(self, place: int, scores: list[float]) -> Verdict:
        one, named = self.outcomes[place], dict(zip(self.names, scores, strict=True))
        return Verdict([*one.violations], named, one.reason, [*one.spans], one.language, [*one.causes])


def rounded(scores: NDArray[np.floating]) -> NDArray[np.float64]:
    return scores.astype(np.float64).round(4)
