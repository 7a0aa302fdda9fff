"""What the student, the screen and the heads all learn from: the teacher's scores, nudged by real labels."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from comity.model.arrays import logit, sigmoid
from recipe.augment import buried, misspelt, pool
from recipe.rows import TEACHER_STEP, Rows

TEMPERATURE = 1.5
_LABEL_SHARE, _WRITTEN_LABEL_SHARE = 0.25, 0.6
_MISSPELT, _BURIED = 400_000, 300_000


@dataclass
class Material:
    """Texts, their target scores, and how often an epoch shows each. The first ones are those of `rows`."""

    rows: Rows
    texts: list[str]
    targets: np.ndarray
    shares: np.ndarray


def draw(shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Row numbers, each as many times on average as its share."""
    return np.repeat(np.arange(len(shares)), (shares + random.random(len(shares))).astype(int))


def softened(targets: np.ndarray) -> np.ndarray:
    """Softened targets carry more of how the teacher ranks texts that are nearly certain."""
    return sigmoid(logit(targets) / TEMPERATURE)


def material(work: Path) -> Material:
    rows = pool(Rows.load(work / "corpus.parquet"))
    teacher = sigmoid(np.load(work / "teacher.npz")["logits"].T * np.float32(TEACHER_STEP))
    written = np.array(["written" in source for source in rows.source])
    trust = (
        np.where(written, _WRITTEN_LABEL_SHARE, _LABEL_SHARE)[:, None] * rows.known * rows.weights.clip(0, 1)
    )
    targets = (teacher + trust * (rows.labels - teacher)).astype(np.float32)

    highest = targets.max(axis=1)
    labelled = rows.known.any(axis=1)
    shares = np.where(highest > 0.08, np.where(labelled, 1, 0.6), np.where(labelled, 0.4, 0.2))
    shares[written | np.isin(rows.source, ("dynahate", "hatemoji_build"))] = 1.5
    shares[rows.source == "toxic_spans"] = 0.6

    random, generator = Random(0), np.random.default_rng(0)
    sizes = np.array([len(text.split()) for text in rows.texts])
    slips = generator.choice(np.flatnonzero((shares > 0.5) & (sizes > 0) & (sizes < 30)), _MISSPELT)
    harmless = [rows.texts[at] for at in np.flatnonzero((highest < 0.03) & (sizes > 1) & (sizes < 25))]
    sentences = (sizes > 2) & (sizes < 16)
    # Half are buried abuse. The rest are near misses and harmless lines, so that burying itself is no sign.
    hidden = np.concatenate([
        generator.choice(np.flatnonzero(sentences & chosen), int(_BURIED * share))
        for chosen, share in (
            (targets[:, 3:6].max(axis=1) > 0.8, 0.25),
            (targets[:, 4] > 0.7, 0.07),
            (highest > 0.7, 0.15),
            (written, 0.23),
            (highest < 0.3, 0.3),
        )
    ])  # fmt: skip
    texts = [misspelt(rows.texts[at], random) for at in slips] + [
        buried(rows.texts[at], harmless, random) for at in hidden
    ]
    return Material(
        rows,
        rows.texts + texts,
        np.concatenate([targets, targets[slips], targets[hidden]]),
        np.concatenate([shares, np.full(len(slips), 0.25), np.full(len(hidden), 0.22)]),
    )
