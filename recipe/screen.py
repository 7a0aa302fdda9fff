"""Step 4: fit the screen to the same targets as the student."""

from pathlib import Path

import numpy as np

from comity.training.fit_screen import fit_screen
from recipe.lessons import material


def train_screen(work: Path, epochs: int = 2) -> None:
    """Fit the screen."""
    taught = material(work)
    # Misspelt and buried texts are many, and would otherwise skew what a word means in ordinary text.
    weights = np.where(np.arange(len(taught.texts)) < len(taught.rows.texts), 1, 0.3).astype(np.float32)
    np.savez(work / "screen.npz", **vars(fit_screen(taught.texts, taught.targets, weights, epochs=epochs)))
