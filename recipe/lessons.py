"""What the student, the screen and the heads all learn from: a teacher's scores, nudged by real labels."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from comity.model.arrays import logit, sigmoid
from comity.rules.norms import ABUSE
from recipe.augment import buried, misspelt, pool
from recipe.rows import COLUMN, COMMENT_SETS, EMPHASIS, TEACHER_STEP, Rows

TEMPERATURE = 1.5
_MISSPELT, _BURIED = 400_000, 300_000


@dataclass
class Material:
    """Texts with a target and a weight for each score, and how often an epoch shows each text.

    The first texts are those of `rows`. The rest are misspelt or buried copies of them.
    """

    rows: Rows
    texts: list[str]
    targets: np.ndarray
    weights: np.ndarray
    shares: np.ndarray


def draw(shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Row numbers, each as many times on average as its share."""
    return np.repeat(np.arange(len(shares)), (shares + random.random(len(shares))).astype(int))


def softened(targets: np.ndarray) -> np.ndarray:
    """Softened targets carry more of how the teacher ranks texts that are nearly certain."""
    return sigmoid(logit(targets) / TEMPERATURE)


def material(corpus: Rows, work: Path) -> Material:
    stored = np.load(work / "teacher.npz")["logits"].T
    rows = pool(corpus)
    teacher, written = sigmoid(stored * np.float32(TEACHER_STEP)), _written(rows)
    trust = np.where(written, 0.6, 0.25)[:, None] * rows.known * rows.weights.clip(0, 1)
    targets = teacher + trust * (rows.labels - teacher)
    labelled = rows.known.any(axis=1)
    shares = np.where(targets.max(axis=1) > 0.08, np.where(labelled, 1, 0.6), np.where(labelled, 0.4, 0.2))
    shares[written | np.isin(rows.source, ("dynahate", "hatemoji_build"))] = 1.5
    shares[rows.source == "toxic_spans"] = 0.6
    return _with_copies(rows, targets, shares)


def whole_comments(corpus: Rows) -> Rows:
    """The comment sets' train rows, uncut, with their labels moved halfway to an earlier teacher's scores.

    The student sees windows. What a long comment's worst window says about the whole is learned from these.
    """
    rows = corpus.take(~corpus.dev & np.isin(corpus.source, COMMENT_SETS))
    rows.labels = np.where(np.isnan(rows.guesses), rows.labels, (rows.labels + rows.guesses) / 2)
    return rows


def _written(rows: Rows) -> np.ndarray:
    return np.array(["written" in source for source in rows.source])


def _with_copies(rows: Rows, targets: np.ndarray, shares: np.ndarray) -> Material:
    random, generator = Random(0), np.random.default_rng(0)
    sizes, highest = np.array([len(text.split()) for text in rows.texts]), targets.max(axis=1)
    slips = generator.choice(np.flatnonzero((shares > 0.25) & (sizes > 0) & (sizes < 30)), _MISSPELT)
    harmless = [rows.texts[at] for at in np.flatnonzero((highest < 0.03) & (sizes > 1) & (sizes < 25))]
    sentences = (sizes > 2) & (sizes < 14)
    # Half are plain abuse. The rest are near misses and harmless lines, so that burying itself is no sign.
    plain = (targets[:, [COLUMN[norm] for norm in ABUSE]].max(axis=1) > 0.8) & ~(_written(rows) & (sizes > 8))
    hidden = np.concatenate([
        generator.choice(np.flatnonzero(sentences & chosen), int(_BURIED * share))
        for chosen, share in (
            (plain, 0.28),
            (plain & (targets[:, COLUMN["threat"]] > 0.7), 0.14),
            ((highest > 0.7) & ~_written(rows), 0.08),
            (_written(rows) & (highest < 0.5), 0.25),
            (highest < 0.3, 0.25),
        )
    ])  # fmt: skip
    copies = [misspelt(rows.texts[at], random) for at in slips] + [
        buried(rows.texts[at], harmless, random) for at in hidden
    ]
    origins = np.concatenate([np.arange(len(sizes)), slips, hidden])
    weights = np.tile(EMPHASIS, (len(origins), 1))
    # People who rate a whole comment's toxicity do weigh how much of it is rude.
    weights[len(origins) - len(hidden) :, 0] *= 0.3
    shares = np.concatenate([shares, np.full(len(slips), 0.25), np.full(len(hidden), 0.22)])
    return Material(rows, rows.texts + copies, targets[origins].astype(np.float32), weights, shares)
