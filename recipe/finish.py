"""Step 7: calibrate, and choose thresholds and gates. All of it rests on dev rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from comity.model import folder
from comity.model.arrays import Floats, Mask, logit, sigmoid
from comity.model.model import Cuts, Heads
from comity.model.scorer import Scorer
from comity.rules.norms import ABUSE, SCORES
from comity.training.backbones.refit import encode_all, screen_logits
from comity.training.calibration import calibrate, gate_for, settled_shift, threshold_for
from recipe.rows import COLUMN, COMMENT_SETS, Rows

# The share of harmless texts that each norm may flag, in random chat and in comments at their natural rate.
# The three that are on by default stay well under 0.5% of chat together, to leave room for other channels.
_FALSE_FLAGS = {"harassment": (0.002, 0.005), "discrimination": (0.0006, 0.003), "threat": (0.0004, 0.001)}
_OTHER_FALSE_FLAGS = (0.002, 0.002)
# Toxicity is also used to rank harmless texts, and a higher gate costs over 0.15 of dev AUC. The screen for
# discrimination is calibrated on sets full of hate, and puts a third of all comments over 0.05.
_GATES = {"toxicity": 0.02, "discrimination": 0.1}
# Lower gates send far more to the encoder and gain nothing on dev rows. Threats and self-harm keep theirs.
_LOWEST_GATE = 0.03
# For short texts, 0.08 nearly halves the encoder's work on chat and loses under 1% of dev rows' right flags.
_SHORT_GATES = {"threat": 0.01, "self_harm": 0.01}
_WRITTEN_DEV_WEIGHT = 4


def finish(work: Path) -> None:
    """Calibrate the scores."""
    model, corpus = folder.load(work / "refitted"), Rows.load(work / "corpus.parquet")
    dev, part = corpus.take(corpus.dev & corpus.known.any(axis=1)), model.parts[0]
    screened = screen_logits(part.screen, dev.texts)
    encoded = part.heads.logits(
        encode_all(part.encoder, dev.texts), part.heads.split.found_in(dev.texts), screened
    )

    slope, blend, bias = np.array([_calibration(dev, name, encoded, screened) for name in SCORES]).T
    scores = sigmoid(slope * encoded + blend * screened + bias)
    # The screen is put on the encoder's scale, so that texts which it settles rank fairly among the rest.
    ordinary = np.isin(dev.source, (*COMMENT_SETS, "chat_random", "chat_picked"))
    # Hate is too rare in ordinary text to show how high its scores go, so all dev rows count for that.
    fitted = [ordinary | (name == "discrimination") for name in SCORES]
    stretch, shift = np.array(
        [calibrate([screened[rows, at]], scores[rows, at]) for at, rows in enumerate(fitted)]
    ).T
    fast = sigmoid(stretch * screened + shift)
    bias = part.heads.bias * slope + bias - blend * shift / stretch
    heads = Heads(part.heads.split, part.heads.weights * slope, bias, np.stack([blend / stretch] * 2))

    finished = replace(part, screen=part.screen.rescaled(stretch, shift), heads=heads)
    cuts = {}
    for name, column in COLUMN.items():
        threshold, fast_threshold = (_threshold(dev, name, found[:, column]) for found in (scores, fast))
        lowest = 0 if name in ("threat", "self_harm") else _LOWEST_GATE
        gate = _GATES.get(name) or max(gate_for(fast[:, column], scores[:, column]), lowest)
        cuts[name] = Cuts(threshold, fast_threshold, round(gate, 4), short_gate=_SHORT_GATES.get(name, 0.08))
    model = replace(model, parts=(finished,), cuts=cuts)
    settled = np.isin(dev.source, COMMENT_SETS) & ~Scorer(model, "auto", dict.fromkeys(ABUSE, 1)).passes(
        logit(fast)
    )
    for name, column in COLUMN.items():
        cuts[name] = replace(
            cuts[name], settled=settled_shift(fast[settled, column], scores[settled, column])
        )
    print(*(f"{name}: {found}" for name, found in cuts.items()), sep="\n")
    folder.save(replace(model, cuts=cuts), work / "calibrated", "calibrated", "")


def _calibration(dev: Rows, name: str, encoded: Floats, screened: Floats) -> Floats:
    """Weights for the encoder's and the screen's logits, and a bias."""
    column = COLUMN[name]
    rows = dev.known[:, column] & ~np.array([source.endswith(":picked") for source in dev.source])
    if name == "toxicity":
        rows = np.isin(dev.source, (*COMMENT_SETS, "chat_random"))
    blended = name not in ("severe_toxicity", "profanity")
    logits = [encoded[rows, column], screened[rows, column] * blended]
    # Real dev rows hold next to no cases of the rare norms, and would set their scale by the misses alone.
    emphasis = np.where(dev.source[rows] == "written:dev", _WRITTEN_DEV_WEIGHT, 1)
    return calibrate(logits, dev.labels[rows, column], dev.weights[rows, column] * emphasis)


def _threshold(dev: Rows, name: str, scores: Floats) -> float:
    """A doubtful label (0.5) counts as harmless."""
    harmless: Mask = dev.known[:, COLUMN[name]] & (dev.labels[:, COLUMN[name]] <= 0.5)
    if name in ABUSE:
        harmless &= dev.labels[:, [COLUMN[norm] for norm in ABUSE]].max(axis=1) <= 0.5
    chat = harmless & (dev.source == "chat_random")
    comments = harmless & np.isin(dev.source, COMMENT_SETS) & (dev.labels[:, 0] < 0.5)
    caps = _FALSE_FLAGS.get(name, _OTHER_FALSE_FLAGS)
    return max(threshold_for(scores[rows], cap) for rows, cap in zip((chat, comments), caps, strict=True))
