"""Running a model's chat classifier on a live channel."""

from collections.abc import Sequence
from itertools import islice

from comity.chat.setting import Judge
from comity.chat.window import Window
from comity.model.arrays import Floats, sigmoid
from comity.model.inputs import Input, Scene


def newest_input(judge: Judge, window: Window, category: str | None) -> Input | None:
    """What the model's classifier, if it has one, reads for the window's newest message."""
    if not (classifier := judge.model.classifier):
        return None
    lines, at = window.lines, len(window.lines) - 1
    own = (place for place, line in enumerate(islice(lines, at)) if line.author == lines[-1].author)
    return classifier.inputs.of(Scene(lambda n: lines[n].message.text, range(at + 1), at, own, category))


def risks_and_scores(
    judge: Judge, features: Floats, inputs: Sequence[Input | None]
) -> tuple[Floats, list[dict[str, float]]]:
    """Each message's risk, and the scores that a classifier adds to its verdict, if there is one."""
    if not (classifier := judge.model.classifier):
        return judge.risk.chances(features), []
    logits = classifier.logits([one for one in inputs if one], judge.folder.fold_many)
    names, rows = classifier.score_names, sigmoid(logits).astype(float).round(4).tolist()
    risks = sigmoid(classifier.blended(judge.risk.logits(features), logits))
    return risks, [dict(zip(names, row, strict=True)) for row in rows]
