"""Step 6: calibrate, choose thresholds and gates, and write the model folder. All of it rests on dev rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from comity.model import folder
from comity.model.arrays import Floats, Mask, sigmoid
from comity.model.model import Cuts, Heads
from comity.rules.norms import ABUSE, SCORES
from comity.training.backbones.refit import encode_all, screen_logits
from comity.training.calibration import calibrate, gate_for, threshold_for
from recipe.rows import COLUMN, OWN_DATA, Rows

# The share of harmless texts that each norm may flag, in random chat and in comments at their natural rate.
# The three that are on by default stay well under 0.5% of chat together, to leave room for other channels.
_FALSE_FLAGS = {"harassment": (0.002, 0.005), "discrimination": (0.0006, 0.003), "threat": (0.0004, 0.001)}
_OTHER_FALSE_FLAGS = (0.002, 0.002)
_COMMENTS = ("jigsaw2018", "civil_comments")


def finish(work: Path, out: Path = folder.DEFAULT) -> None:
    """Write the finished model, by default into the package."""
    model, corpus = folder.load(work / "uncalibrated"), Rows.load(work / "corpus.parquet")
    dev, part = corpus.take(corpus.dev & corpus.known.any(axis=1)), model.parts[0]
    screened = screen_logits(part.screen, dev.texts)
    encoded = part.heads.logits(
        encode_all(part.encoder, dev.texts), part.heads.split.found_in(dev.texts), screened
    )

    slope, blend, bias = np.array([_calibration(dev, name, encoded, screened) for name in SCORES]).T
    scores = sigmoid(slope * encoded + blend * screened + bias)
    # The screen is put on the encoder's scale, so that texts which it settles rank fairly among the rest.
    ordinary = np.isin(dev.source, (*_COMMENTS, "chat_random", "chat_picked"))
    stretch, shift = np.array(
        [calibrate([s], p) for s, p in zip(screened[ordinary].T, scores[ordinary].T, strict=True)]
    ).T
    fast = sigmoid(stretch * screened + shift)
    bias = part.heads.bias * slope + bias - blend * shift / stretch
    heads = Heads(part.heads.split, part.heads.weights * slope, bias, np.stack([blend / stretch] * 2))

    cuts = {}
    for name, column in COLUMN.items():
        thresholds = [_threshold(dev, name, found[:, column]) for found in (scores, fast)]
        cuts[name] = Cuts(*thresholds, round(gate_for(fast[:, column], scores[:, column]), 4))
        print(f"{name}: {cuts[name]}, slope {slope[column]:.2f}, blend {blend[column]:.2f}")
    finished = replace(part, screen=part.screen.rescaled(stretch, shift), heads=heads)
    card = (OWN_DATA / "MODEL_CARD.md").read_text(encoding="utf-8")
    print(folder.save(replace(model, parts=(finished,), cuts=cuts), out, "default", card).version)


def _calibration(dev: Rows, name: str, encoded: Floats, screened: Floats) -> Floats:
    """Weights for the encoder's and the screen's logits, and a bias. The screen counts in toxicity alone."""
    column = COLUMN[name]
    rows = dev.known[:, column] & ~np.array([source.endswith(":picked") for source in dev.source])
    if name == "toxicity":
        rows = np.isin(dev.source, (*_COMMENTS, "chat_random"))
    logits = [encoded[rows, column], screened[rows, column] * (name == "toxicity")]
    return calibrate(logits, dev.labels[rows, column], dev.weights[rows, column])


def _threshold(dev: Rows, name: str, scores: Floats) -> float:
    """A label that our labellers split on counts as harmless."""
    harmless: Mask = dev.known[:, COLUMN[name]] & (dev.labels[:, COLUMN[name]] <= 0.5)
    if name in ABUSE:
        harmless &= dev.labels[:, [COLUMN[norm] for norm in ABUSE]].max(axis=1) <= 0.5
    chat = harmless & (dev.source == "chat_random")
    comments = harmless & np.isin(dev.source, _COMMENTS) & (dev.labels[:, 0] < 0.5)
    caps = _FALSE_FLAGS.get(name, _OTHER_FALSE_FLAGS)
    return max(threshold_for(scores[rows], cap) for rows, cap in zip((chat, comments), caps, strict=True))
