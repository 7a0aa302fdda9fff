"""Array types and the two functions that move between logits and probabilities."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def sigmoid(logits: Floats) -> Floats:
    odds = np.exp(np.minimum(logits, 30))
    return odds / (odds + 1)


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def largest(rows: Floats, firsts: Indices) -> Floats:
    """The column-wise maximum of each run of rows. `firsts` is where each run starts."""
    if len(firsts) == len(rows):
        return rows
    if len(rows) > 2 * len(firsts):
        return np.maximum.reduceat(rows, firsts)
    best = rows[firsts]
    sizes = np.diff(firsts, append=len(rows))
    several = sizes > 1
    # reduceat costs much per run, and here most runs are one row.
    starts = np.cumsum(sizes[several]) - sizes[several]
    best[several] = np.maximum.reduceat(rows[np.repeat(several, sizes)], starts)
    return best
