"""Step 13: map our toxicity onto Perspective's scale, from the scores of Perspective's that two sets hold."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from comity.lexicon.lexicon import Lexicon
from comity.model.arrays import Floats
from comity.moderator import Moderator
from comity.server.perspective.attributes import RULES, SCALE
from comity.text.digest import digests

SETS = ("context_toxicity", "dialect_tweets")
# Above these, too few rows are left to place a knot.
_KNOTS = (0.02, *(step / 20 for step in range(1, 20)))


def stored_scores(data: Path, name: str, fitting: bool) -> tuple[list[str], Floats]:
    """One half of a set's texts, with Perspective's scores. Copies of a text fall in the same half."""
    table = pq.read_table(data / "labelled" / f"{name}.parquet", columns=["text", "perspective"]).drop_null()
    texts = table["text"].to_numpy()
    rows = (digests(texts) % 2 == 0) == fitting
    return texts[rows].tolist(), table["perspective"].to_numpy()[rows]


def as_served() -> Moderator:
    """The default model, with the gates that the server gives it."""
    return Moderator(RULES, lexicon=Lexicon())


def fit_scale(data: Path, out: Path = SCALE) -> None:
    """Match quantiles, so that a threshold holds as many texts as it did. A regression would hold fewer."""
    texts, scores = zip(*(stored_scores(data, name, fitting=True) for name in SETS), strict=True)
    theirs, moderator = np.concatenate(scores), as_served()
    ours = moderator.score([text for own in texts for text in own])["toxicity"]
    knots = {str(knot): float(f"{np.quantile(ours, (theirs < knot).mean()):.4g}") for knot in _KNOTS}
    written = json.dumps({"model": moderator.model_version, "rows": len(theirs), "toxicity": knots}, indent=1)
    out.write_text(written + "\n", encoding="utf-8")
    print(written)
