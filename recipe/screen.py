"""Step 4: fit the screen to the same targets as the student."""

from pathlib import Path

import numpy as np

from comity.training.fit_screen import fit_screen
from recipe.augment import WINDOW_WORDS
from recipe.lessons import material, whole_comments
from recipe.rows import Rows


def train_screen(work: Path, epochs: int = 2) -> None:
    """Fit the screen."""
    corpus = Rows.load(work / "corpus.parquet")
    taught, comments = material(corpus, work), whole_comments(corpus)
    long = comments.take(np.array([len(text.split()) > WINDOW_WORDS for text in comments.texts]))
    # Made-up texts are many, and skew what a word means in ordinary text, above all for toxicity.
    real = np.flatnonzero(taught.rows.source != "variation")
    weights = np.full_like(taught.targets, 0.8)
    weights[real], weights[:, 0] = 1, 0.03
    weights[real, 0] = _toxicity_weights(taught.rows.source[real])
    long.weights[:, 0] = _toxicity_weights(long.source)
    used = np.random.default_rng(0).random(len(weights)) < 0.35
    used[real] = True
    screen = fit_screen(
        [taught.texts[at] for at in np.flatnonzero(used)] + long.texts,
        np.vstack([taught.targets[used], long.labels]),
        np.vstack([weights[used], long.weights]),
        epochs=epochs,
    )
    np.savez(work / "screen.npz", **vars(screen))


def _toxicity_weights(sources: np.ndarray) -> np.ndarray:
    return np.select([sources == "jigsaw2018", sources == "civil_comments"], [2.2, 0.7], 0.2)
