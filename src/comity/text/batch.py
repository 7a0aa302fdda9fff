"""Many texts as one array, so that NumPy looks at every character and Python only at a few."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

SEPARATOR = "\0"
NON_ASCII = 128
# Batches of about this many characters stay in the processor's cache.
_BATCH_CHARACTERS = 150_000

# Once glibc has freed one large block, it stops handing each batch's scratch memory back to the system,
# which would cost a quarter of the screen's time in page faults.
np.empty(30_000_000, np.uint8)


def as_bytes(text: str) -> bytes:
    """One byte a character, so that offsets carry over. Whatever is not ASCII becomes `NON_ASCII`."""
    if text.isascii():
        return text.encode()
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    return np.minimum(codes, NON_ASCII).astype(np.uint8).tobytes()


def translated(raw: bytes, table: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(raw.translate(table), np.uint8)


def batches(texts: Sequence[str], characters: int = _BATCH_CHARACTERS) -> Iterator[Sequence[str]]:
    """Consecutive slices of about the same number of characters."""
    if len(texts) < 2:
        yield from [texts] if texts else []
        return
    sizes = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 8)
    cuts = (np.flatnonzero(np.diff(sizes // characters)) + 1).tolist()
    for start, end in zip([0, *cuts], [*cuts, len(texts)], strict=True):
        yield texts[start:end]
