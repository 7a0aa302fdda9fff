"""Running a model's chat classifier on a live channel."""

from collections.abc import Sequence
from itertools import islice, starmap
from struct import Struct
from typing import Any

import numpy as np

from comity.chat.features import FEATURES
from comity.chat.setting import Judge
from comity.chat.window import Window
from comity.model.arrays import Floats, sigmoid
from comity.model.inputs import Input, Scene

_ROW = Struct(f"{len(FEATURES)}f")


def newest_input(judge: Judge, window: Window, category: str | None) -> Input | None:
    """What the model's classifier, if it has one, reads for the window's newest message."""
    if not (classifier := judge.model.classifier):
        return None
    lines, at, author = window.lines, len(window.lines) - 1, window.lines[-1].author
    own = (place for place, line in enumerate(islice(lines, at)) if line.author == author)
    return classifier.inputs.of(Scene(lambda n: lines[n].message.text, range(at + 1), at, own, category))


def risks_and_scores(
    judge: Judge, features: Sequence[list[float]], inputs: Sequence[Input | None]
) -> tuple[list[float], list[dict[str, float]]]:
    """Each message's risk, and the scores that a classifier adds to its verdict, if there is one."""
    # Packing is three times as fast as NumPy's own way through lists of mixed numbers.
    rows = np.frombuffer(b"".join(starmap(_ROW.pack, features)), np.float32).reshape(-1, len(FEATURES))
    if not (classifier := judge.model.classifier):
        return _rounded(judge.risk.chances(rows)), []
    logits = classifier.logits([one for one in inputs if one], judge.folder.fold_many)
    risks = sigmoid(classifier.blended(judge.risk.logits(rows), logits))
    names = classifier.score_names
    return _rounded(risks), [dict(zip(names, row, strict=True)) for row in _rounded(sigmoid(logits))]


def _rounded(chances: Floats) -> list[Any]:
    return chances.astype(float).round(4).tolist()
