"""The HTML report of a scan: counts, score plots and the worst comments."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from comity.charts import histogram
from comity.display import REASON_LABELS, Segment, segments
from comity.scanning.batches import Batch
from comity.scanning.summary import Summary, broken_norms
from comity.verdict import Verdict

BINS = 20
WORST_SHOWN = 50
CHARACTERS_SHOWN = 700


@dataclass(frozen=True)
class Comment:
    number: int
    verdict: Verdict
    parts: list[Segment]


class Report:
    """Gathers what the page shows, in memory that does not grow with the file."""

    def __init__(self, score_names: Sequence[str], thresholds: dict[str, float]) -> None:
        plotted = [name for name in score_names if name == "toxicity" or name in thresholds]
        self._thresholds = thresholds
        self._counts = {name: np.zeros(BINS, dtype=np.int64) for name in plotted}
        self._worst: list[Comment] = []

    def add(self, batch: Batch) -> None:
        scores = np.delete(batch.verdicts.scores, batch.bad, axis=0)
        for name, counts in self._counts.items():
            counts += np.histogram(scores[:, batch.verdicts.names.index(name)], bins=BINS, range=(0, 1))[0]
        worst = heapq.nlargest(WORST_SHOWN, batch.flagged(), key=lambda found: _severity(found[2]))
        self._worst += [
            Comment(row.number, v, segments(text, v.spans, CHARACTERS_SHOWN)) for row, text, v in worst
        ]
        self._worst = heapq.nlargest(WORST_SHOWN, self._worst, key=lambda comment: _severity(comment.verdict))

    def page(self, summary: Summary) -> str:
        from comity.pages import render  # slow to load

        plots = {
            name: histogram(counts.tolist(), title=name, threshold=self._thresholds.get(name))
            for name, counts in self._counts.items()
        }
        return render(
            "scan.html",
            title=PurePath(summary.name).name,
            summary=summary,
            norms=dict(summary.norms.most_common()) | {n: summary.norms[n] for n in self._thresholds},
            reasons={label: summary.reasons[label] for label in REASON_LABELS.values()},
            reason_labels=REASON_LABELS,
            thresholds=self._thresholds,
            plots=plots,
            broken_norms=broken_norms,
            worst=self._worst,
        )


def _severity(verdict: Verdict) -> float:
    return verdict.scores.get(verdict.violations[0], 0)
