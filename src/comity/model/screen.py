"""The screen: a linear model on hashed words, word pairs and word ends, scored in short windows.

A text gets the score of its worst window, so a short insult cannot drown in a long text.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from comity.model.arrays import Floats, Indices, largest
from comity.text.batch import SEPARATOR, as_bytes

BITS = 19
# A window is two neighbouring blocks, so any run of this many words lies whole in one.
BLOCK_WORDS = 8
# A longer text has more windows and so a higher worst one. Up to this many words, the screen allows for that.
_LONGEST_COUNTED = 150
# So few words have little grammar for the screen to miss.
SHORT_WORDS = 14

_LOWER = bytes(ord(c.lower()) if c.isascii() and c.isalnum() else 0 for c in map(chr, range(256)))
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_ODD = np.array(
    [0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F],
    np.uint64,
)
_LANES = 4  # 16-bit sums in a 64-bit word


class Features:
    """The hashed words of a batch of folded texts, joined by `SEPARATOR`, and their grouping into windows."""

    def __init__(self, joined: str) -> None:
        raw = b"        " + as_bytes(joined) + b"        "
        letters = raw.translate(_LOWER)
        in_word = np.frombuffer(letters, np.uint8) != 0
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        starts, ends = edges[::2].copy(), edges[1::2]
        self.starts = starts - 8

        boundaries = np.flatnonzero(np.frombuffer(raw, np.uint8) == ord(SEPARATOR))
        first_words = np.concatenate(([0], np.searchsorted(starts, boundaries), [len(starts)]))
        self.rows = _hashed(letters, starts, ends, first_words[:-1])

        sizes = np.diff(first_words)
        self.lengths = np.log((np.minimum(sizes, _LONGEST_COUNTED) + 2) / 16, dtype=np.float32)[:, None]
        self.short = sizes <= SHORT_WORDS
        windows = np.maximum((sizes - 1) // BLOCK_WORDS, 1)
        self.first_windows: Indices = np.cumsum(windows) - windows
        offsets = (np.arange(windows.sum()) - np.repeat(self.first_windows, windows)) * BLOCK_WORDS
        self.window_starts: Indices = np.repeat(first_words[:-1], windows) + offsets
        self.window_ends: Indices = np.minimum(
            self.window_starts + 2 * BLOCK_WORDS, np.repeat(first_words[1:], windows)
        )
        self.norms = 1 / np.sqrt(self.window_ends - self.window_starts + 2, dtype=np.float32)[:, None]


def _hashed(letters: bytes, starts: Indices, ends: Indices, first_words: Indices) -> Indices:
    """For each word, the table rows of the word, its pair with the word before, its start and its end."""
    eights = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))
    lengths = np.minimum(ends - starts, 8)
    head = eights[starts] & _FIRST_BYTES.take(lengths)
    tail = eights[ends - 8] & ~_FIRST_BYTES[::-1].take(lengths)
    hashes = np.empty((4, len(starts)), np.uint64)
    word, pair, prefix, suffix = hashes
    np.add(head * _ODD[0], (tail ^ tail >> 29) * _ODD[1], out=word)
    pair[1:] = word[:-1] >> 7
    pair[first_words[first_words < len(starts)]] = 1
    pair ^= word
    pair *= _ODD[2]
    np.multiply(head & 0xFFFFFFFF, _ODD[3], out=prefix)
    np.multiply(tail >> 32, _ODD[4], out=suffix)
    hashes >>= 64 - BITS
    return hashes.view(np.intp)


@dataclass(frozen=True)
class Screen:
    """Weights as bytes around 128, one column a score, and the terms that make their sums into logits."""

    table: NDArray[np.uint8]
    scale: Floats
    bias: Floats
    by_length: Floats

    @classmethod
    def quantise(cls, weights: Floats, bias: Floats, by_length: Floats) -> "Screen":
        scale = np.maximum(np.abs(weights).max(axis=0), 1e-6) / 127
        table = np.full((len(weights), -(-len(bias) // _LANES) * _LANES), 128, np.uint8)
        table[:, : len(bias)] = np.rint(weights / scale) + 128
        return cls(table, scale.astype(np.float32), bias.astype(np.float32), by_length.astype(np.float32))

    def rescaled(self, slope: Floats, shift: Floats) -> "Screen":
        """The screen whose logits are this one's times a positive `slope`, plus `shift`."""
        terms = self.scale * slope, self.bias * slope + shift, self.by_length * slope
        return Screen(self.table, *(term.astype(np.float32) for term in terms))

    def weights(self, rows: Indices | None = None, columns: list[int] | None = None) -> Floats:
        columns = columns or list(range(len(self.bias)))
        table = self.table if rows is None else self.table[rows]
        return (table.take(columns, axis=-1).astype(np.float32) - 128) * self.scale[columns]

    def logits(self, features: Features) -> Floats:
        """One row a text, one column a score."""
        totals = np.zeros((features.rows.shape[1] + 1, self.table.shape[1]), np.uint16)
        for rows in features.rows:
            totals[1:] += self.table.take(rows, axis=0)
        # Running sums, four columns to an addition. They overflow, but a window's own sums fit in 16 bits,
        # so the difference between its two ends is exact.
        packed = totals.view(np.uint64)
        np.cumsum(packed, axis=0, out=packed)
        sums = packed.take(features.window_ends, axis=0) - packed.take(features.window_starts, axis=0)
        centre = (features.window_ends - features.window_starts) * (128 * len(features.rows))
        windows = sums.view(np.uint16).astype(np.float32)
        windows -= centre.astype(np.float32)[:, None]
        windows *= features.norms
        logits = largest(windows, features.first_windows)[:, : len(self.bias)] * self.scale
        logits += features.lengths * self.by_length
        logits += self.bias
        return logits
