"""Step 6: refit the norms' heads and screen columns on labelled chat and on our own lines.

The student meets few cases of the rare norms. What its features miss of them, the screen's words supply.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from comity.model import folder
from comity.model.arrays import Floats, sigmoid
from comity.model.model import Heads, Part
from comity.model.screen import Screen
from comity.rules.norms import SCORES
from comity.training.backbones.refit import encode_all, screen_logits
from comity.training.fit_screen import fit_screen
from comity.training.logistic import fit_logistic, with_ones
from recipe.rows import COLUMN, COMMENT_SETS, Rows

_FIRST = COLUMN["harassment"]
# The share of each set's short rows that is shown again, so that the heads stay right on them.
_SHARES = {
    **dict.fromkeys(("chat_picked", "twitch_model_labelled", "chat_model_written", "written:norms"), 1.0),
    **dict.fromkeys(("written:identity", "written:personal", "written:languages"), 0.4),
    **dict.fromkeys(("dynahate", "cad", "youtube_spam", "edos"), 0.15),
    **dict.fromkeys(COMMENT_SETS, 0.06),
}
_SHORT, _ANCHORS = 200, 200_000
_PULL, _PULLS = 10.0, {"discrimination": 60.0, "threat": 30.0, "harassment": 30.0}
_WRITTEN_WEIGHT, _EASY_SHARE = 3.0, 0.15


def norm_rows(corpus: Rows) -> tuple[Rows, list[str]]:
    """The short rows that teach the norms, and a sample of the other texts."""
    lots = np.random.default_rng(0).random(len(corpus.texts))
    shares = np.array([_SHARES.get(source, 0) for source in corpus.source])
    chosen = (lots < shares) & (np.array([len(text) for text in corpus.texts]) < _SHORT)
    anchors = corpus.take(~chosen & ~corpus.dev & (lots > 1 - _ANCHORS / len(lots))).texts
    return corpus.take(chosen & ~corpus.dev), anchors


def train_norms(work: Path) -> None:
    """Refit the norms. Toxicity and profanity stay as they are."""
    model, corpus = folder.load(work / "uncalibrated"), Rows.load(work / "corpus.parquet")
    part, (rows, anchors) = model.parts[0], norm_rows(corpus)

    encoded = encode_all(part.encoder, rows.texts)
    inputs = with_ones(encoded.features[encoded.firsts])
    before = np.vstack([part.heads.weights.mean(axis=0), part.heads.bias.mean(axis=0)])
    targets = np.where(rows.known, rows.labels, sigmoid(inputs @ before))
    written = (rows.source == "written:norms")[:, None]
    weights = np.where(written, _WRITTEN_WEIGHT * (1 + targets), np.where(rows.known, 1, 0.5))

    change = np.zeros_like(before)
    for at, name in enumerate(SCORES[_FIRST:], _FIRST):
        # A sample of the plainly harmless rows stands for them all.
        hard = written[:, 0] | (targets[:, at] > 0.2) | (inputs @ before[:, at] > -4)
        chance = np.where(hard, 1, _EASY_SHARE)
        kept = np.random.default_rng(at).random(len(chance)) < chance
        lessons = inputs[kept], targets[kept, at], (weights[:, at] / chance)[kept]
        change[:, at] = fit_logistic(*lessons, before[:, at], _PULLS.get(name, _PULL)) - before[:, at]
    old = part.heads
    heads = Heads(old.split, old.weights + change[:-1], old.bias + change[-1], 0 * old.blend)
    part = replace(part, heads=heads, screen=_screen(part, rows.texts, targets, weights, anchors))
    trained_on = np.load(work / "trained_on.npy")
    folder.save(replace(model, parts=(part,), trained_on=trained_on), work / "refitted", "refitted", "")


def _screen(part: Part, texts: list[str], targets: Floats, weights: Floats, anchors: list[str]) -> Screen:
    """The anchors keep the scores that they have, so that the screen forgets little of other text."""
    kept = sigmoid(screen_logits(part.screen, anchors))
    weights = np.vstack([weights, np.full_like(kept, 0.5)]).astype(np.float32)
    weights[:, :_FIRST] = 0
    return fit_screen(
        texts + anchors, np.vstack([targets, kept]), weights, start=part.screen, epochs=5, rate=1
    )
