"""Step 12: choose the scores from which an action may be automatic, on dev rows."""

import json
from pathlib import Path

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.model import folder
from comity.model.arrays import Floats, Mask
from comity.moderator import Moderator
from comity.review.live.thresholds import MARGIN, MEASURED, fingerprint
from comity.rules.norms import DESCRIPTIVE, SCORES
from recipe.rows import COLUMN, Rows

PRECISION = 0.95
# With fewer rows than this over a threshold, one mistake in twenty could not show.
FEWEST_ROWS = 20
_RANDOM, _PICKED, _WRITTEN = "chat_random", "chat_picked", "written:dev"


def choose_acting(work: Path, model: Path = folder.DEFAULT, out: Path = MEASURED) -> None:
    """Measure the finished model, and write the thresholds, by default into the package."""
    corpus = Rows.load(work / "corpus.parquet")
    dev = corpus.take(corpus.dev & np.isin(corpus.source, (_RANDOM, _PICKED, _WRITTEN)))
    chosen = {}
    for effort in ("auto", "fast"):
        moderator = Moderator("strict", model, effort, Lexicon())
        scores, chosen[effort] = moderator.score(dev.texts), {}
        for norm in (name for name in SCORES if name not in DESCRIPTIVE):
            known = dev.known[:, COLUMN[norm]]
            # A doubtful label (0.5) counts as harmless.
            labelled = scores[norm][known], dev.labels[known, COLUMN[norm]] > 0.5, dev.source[known]
            if found := lowest_threshold(*labelled, moderator.thresholds[norm] + MARGIN):
                chosen[effort][norm] = found
            print(effort, norm, found or "never acts")
    part = fingerprint(moderator.model.parts[0])
    out.write_text(json.dumps({"part": part, **chosen}, indent=1) + "\n")


def lowest_threshold(scores: Floats, breaks: Mask, source: np.ndarray, least: float) -> dict | None:
    """The first threshold that is precise enough on all rows, on real chat, and on random chat alone.

    Picked rows hold far more abuse than chat does, so they cannot outvote the random ones. Written lines
    count only for a norm that real chat has too few cases of.
    """
    real = source != _WRITTEN
    written = bool(breaks[real].sum() < FEWEST_ROWS)
    for threshold in np.arange(round(100 * least), 100) / 100:
        over = (scores >= threshold) & (real | written)
        groups = over, over & real, over & (source == _RANDOM)
        if over.sum() >= FEWEST_ROWS and all(breaks[rows].sum() >= PRECISION * rows.sum() for rows in groups):
            return {
                "threshold": float(threshold),
                "basis": "written" if written else "chat",
                "rows": int(over.sum()),
                "right": int(breaks[over].sum()),
                "real": int(groups[1].sum()),
                "random": int(groups[2].sum()),
            }
    return None
