"""The counts of a scan."""

from collections import Counter
from dataclasses import dataclass, field

from comity.display import REASON_LABELS
from comity.scanning.batches import Batch
from comity.verdict import Verdict

BAD_ROWS_NAMED = 5


@dataclass
class Summary:
    """What a scan found.

    :param reasons: flagged rows, by the reason's label.
    :param languages: rows in languages that the model does not cover, by language code.
    :param first_bad: the number and error of the first few bad rows.
    :param resumed: how many rows' verdicts came from an interrupted run.
    """

    name: str
    column: str
    model_version: str
    notes: list[str]
    rows: int = 0
    flagged: int = 0
    bad: int = 0
    norms: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    languages: Counter[str] = field(default_factory=Counter)
    first_bad: list[tuple[int, str]] = field(default_factory=list)
    resumed: int = 0
    seconds: float = 0

    @property
    def flagged_share(self) -> float:
        return self.flagged / max(self.rows - self.bad, 1)

    def add(self, batch: Batch) -> None:
        self.rows += len(batch.rows)
        outcomes, places = batch.verdicts.outcomes, batch.verdicts.places
        for place, rows in (Counter(places) - Counter(places[at] for at in batch.bad)).items():
            self._count(outcomes[place], rows)
        self.bad += len(batch.bad)
        named = (batch.rows[at] for at in batch.bad[: BAD_ROWS_NAMED - len(self.first_bad)])
        self.first_bad += [(row.number, str(row.error)[:120]) for row in named]

    def _count(self, outcome: Verdict, rows: int) -> None:
        self.flagged += rows * outcome.flagged
        for norm in outcome.violations:
            self.norms[norm] += rows
        if outcome.reason:
            self.reasons[REASON_LABELS[outcome.reason]] += rows
        if not outcome.covered:
            self.languages[outcome.language] += rows


def broken_norms(verdict: Verdict) -> list[str]:
    """Each with its score. A term or pattern may break a norm that has none, such as repetition."""
    scores = verdict.scores
    return [f"{norm} {scores[norm]:.2f}" if norm in scores else norm for norm in verdict.violations]
