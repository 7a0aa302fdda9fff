"""The int8 grids that training and export share."""

import numpy as np

# Weights use seven bits: with eight, sums saturate on processors that lack VNNI, and scores would differ.
WEIGHT_LEVELS = 63


def activation_grid(low: float, high: float) -> tuple[float, int]:
    """The step and zero point that spread a range over 0 to 255."""
    step = (high - low) / 255
    return step, round(-low / step)


def quantise_rows(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Signed bytes, and the step of each row."""
    steps = (np.maximum(np.abs(matrix).max(axis=1), 1e-8) / levels).astype(np.float32)
    return np.rint(matrix / steps[:, None]).astype(np.int8), steps
