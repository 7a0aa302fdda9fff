"""Storing only once the bytes that two graphs share. A pruned encoder has its original's word vectors."""

import numpy as np
from numpy.typing import NDArray

_PROBE = 1024


def without_shared(graph: bytes, original: bytes) -> dict[str, NDArray[np.integer]]:
    """The graph but for the stretch around its middle that the original has too, and where that lies."""
    middle = len(graph) // 2
    own, other = np.frombuffer(graph, np.uint8), np.frombuffer(original, np.uint8)
    found, before, after = original.find(graph[middle : middle + _PROBE]), 0, 0
    if found >= 0:
        before = _alike(own[:middle][::-1], other[:found][::-1])
        after = _alike(own[middle:], other[found:])
    shared = np.array([found - before, found + after])
    return {"start": own[: middle - before], "shared": shared, "end": own[middle + after :]}


def with_shared(
    original: bytes, start: NDArray[np.uint8], shared: NDArray[np.intp], end: NDArray[np.uint8]
) -> bytes:
    return b"".join((start.data, memoryview(original)[slice(*shared)], end.data))


def _alike(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> int:
    """How many bytes are the same from the start."""
    size = min(len(one), len(other))
    return int(np.append(one[:size] == other[:size], False).argmin())
