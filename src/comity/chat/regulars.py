"""How often each author has spoken, in a fixed amount of memory and without their names."""

from zlib import crc32

import numpy as np

_SLOTS = 1 << 16
_MOST_FILLED = _SLOTS * 2 // 5


class Regulars:
    """A count-min sketch. It can take a stranger for a regular, and in time it forgets who spoke little."""

    def __init__(self) -> None:
        self._counts = bytearray(_SLOTS)
        self._filled = 0

    def meet(self, author: str) -> int:
        """Count a message, and return how many came before it, up to 255."""
        digest, counts = crc32(author.encode(errors="replace")), self._counts
        one, other = digest % _SLOTS, digest // _SLOTS
        before = counts[one] if counts[one] < counts[other] else counts[other]
        for slot in (one, other):
            if counts[slot] == before < 255:
                counts[slot] = before + 1
                if not before:
                    self._filled += 1
        if self._filled > _MOST_FILLED:
            halved = np.frombuffer(counts, np.uint8) // 2
            self._counts, self._filled = bytearray(halved), int(np.count_nonzero(halved))
        return before
