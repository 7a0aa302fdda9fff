"""Recognising a text again without keeping it."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray


def digest(text: str) -> int:
    """A 48-bit hash that ignores case and spacing."""
    normal = " ".join(text.lower().split()).encode(errors="replace")
    return int.from_bytes(blake2b(normal, digest_size=6).digest())


def digests(texts: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(digest, texts), np.uint64)
