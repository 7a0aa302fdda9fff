"""Texts as hashed pieces of two to four bytes, which carry a community's own words in any language."""

import numpy as np

from comity.model.arrays import Floats, Indices
from comity.text.batch import SEPARATOR

_BITS, _ODD = 20, np.uint64(0x9E3779B97F4A7C15)


def hashed_pieces(joined: str) -> tuple[Indices, Indices]:
    """For each piece of some texts that `SEPARATOR` joins, its text and its hash."""
    spaced = f" {joined.lower().replace(SEPARATOR, f' {SEPARATOR} ')} "
    raw = np.frombuffer(spaced.encode(errors="replace"), np.uint8)
    owners, codes, whole, texts, hashes = np.cumsum(raw == 0), raw.astype(np.uint64), raw != 0, [], []
    for last in (1, 2, 3):
        codes, whole = (codes[:-1] << 8 | raw[last:]).astype(np.uint64), whole[:-1] & (raw[last:] != 0)
        texts.append(owners[last:][whole])
        hashes.append((codes[whole] * _ODD >> 64 - _BITS).astype(np.intp))
    return np.concatenate(texts), np.concatenate(hashes)


class Pieces:
    """A sparse matrix of texts by pieces.

    :param hashes: those of the pieces that are its columns, in ascending order.
    """

    def __init__(self, joined: str, hashes: Indices) -> None:
        texts, found = hashed_pieces(joined)
        columns = np.searchsorted(hashes, found)
        known = np.searchsorted(hashes, found, "right") > columns
        self._texts, self._columns = texts[known], columns[known]
        self._norms = 1 / np.sqrt(np.bincount(texts, minlength=joined.count(SEPARATOR) + 1) + 4)
        self._width = len(hashes)

    def by_text(self, weights: Floats) -> Floats:
        return self._norms * np.bincount(self._texts, weights[self._columns], len(self._norms))

    def by_piece(self, errors: Floats) -> Floats:
        return np.bincount(self._columns, (self._norms * errors)[self._texts], self._width).astype(float)
