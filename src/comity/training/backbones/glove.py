"""Word vectors in GloVe's text format."""

from collections.abc import Container
from pathlib import Path

import numpy as np

from comity.errors import InputError
from comity.model.arrays import Floats

# GloVe lists its words commonest first. This many are kept even if training never meets them.
_COMMON = 50_000


def read_glove(path: Path, wanted: Container[str]) -> dict[str, Floats]:
    """Vectors by lower-case word. Of several cases of a word, the commonest stands."""
    vectors: dict[str, Floats] = {}
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            word = line.partition(" ")[0].lower()
            if not line.strip() or word in vectors or not (number <= _COMMON or word in wanted):
                continue
            fields = line.rstrip().split(" ")
            if number == 1 and len(fields) == 2 and all(map(str.isdigit, fields)):  # word2vec's header
                continue
            size = size or len(fields) - 1
            vector = _numbers(fields[1:])
            if vector is None and 0 < size < len(fields) - 1:  # a few published "words" hold spaces
                continue
            if vector is None or not 0 < len(vector) == size:
                raise InputError(
                    f"{path}, line {number}: expected a word and {size or 'its'} numbers, between spaces."
                )
            vectors[word] = vector
    if not vectors:
        raise InputError(f"{path} holds no word vectors.")
    return vectors


def _numbers(fields: list[str]) -> Floats | None:
    try:
        vector = np.array(fields, np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
