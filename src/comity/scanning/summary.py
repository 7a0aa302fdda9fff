"""The counts of a scan."""

from collections import Counter
from dataclasses import dataclass, field

from comity.display import REASON_LABELS
from comity.scanning.batches import Batch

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
        for _, _, verdict in batch.flagged():
            self.flagged += 1
            self.norms.update(verdict.violations)
            if verdict.reason:
                self.reasons[REASON_LABELS[verdict.reason]] += 1
        self.languages.update([v.language for v in batch.verdicts if v and not v.covered])
        bad = [(row.number, row.error[:120]) for row in batch.rows if row.error]
        self.bad += len(bad)
        self.first_bad += bad[: BAD_ROWS_NAMED - len(self.first_bad)]
