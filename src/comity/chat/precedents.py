"""What this channel's moderators have removed so far: which words, which shapes and whose messages."""

from collections.abc import Hashable
from functools import lru_cache

from comity.chat.features import PRECEDENT
from comity.chat.shape import Shape
from comity.chat.tallies import refreshed
from comity.chat.window import Line

_MOST_KEYS, _MOST_AUTHORS = 4000, 1000
_WORDS_A_MESSAGE = 12
# A tally that has seen this many messages is halved, so that it follows a change of policy.
_MEMORY = 400.0
_NOTHING = (0.0,) * len(PRECEDENT)


class Precedents:
    """Each tally is how many messages were removed, and how many have been seen since the first of those."""

    def __init__(self) -> None:
        self._tallies: dict[Hashable, list[float]] = {}
        self._authors: dict[str, int] = {}

    def see(self, line: Line) -> tuple[float, ...]:
        """Count a message, and give the features of `PRECEDENT`."""
        if not self._tallies:
            return _NOTHING
        shares = []
        for tally in map(self._tallies.get, _keys(line.shape)):
            if tally is None:
                shares.append(0.0)
                continue
            removed, seen = tally
            tally[1] = after = seen + 1.0
            shares.append(removed / after if removed < seen else removed / (removed + 1.0))
            if seen >= _MEMORY:
                tally[:] = removed / 2, after / 2
        alone, sized = shares[4::2] or [0.0], shares[5::2] or [0.0]
        of_author, of_copies = self._authors.get(line.author, 0), line.copies.removed / line.copies.size
        return *shares[:4], max(alone), max(sized), sum(sized) / len(sized), of_author, of_copies

    def note(self, author: str, shape: Shape, change: int = 1) -> None:
        """Count a removal, or with -1 take it back."""
        for key in _keys(shape):
            tally = refreshed(self._tallies, key, [0.0, 1.0], _MOST_KEYS)
            tally[0] = max(tally[0] + change, 0)
        self._authors[author] = max(refreshed(self._authors, author, 0, _MOST_AUTHORS) + change, 0)


@lru_cache(maxsize=1024)
def _keys(shape: Shape) -> list[Hashable]:
    """The text, its size, its make-up without and with its size, and each word without and with its size."""
    size = min((shape.length // 15).bit_length(), 5)
    kind = (
        2 * shape.capitals > shape.letters > 0,
        min(shape.commonest, 4),
        min(shape.emotes, 3),
        2 * (shape.symbols + shape.stretch) > shape.length,
        shape.unusual > 3,
    )
    keys: list[Hashable] = [(size, shape.skeleton), size, kind, (size, kind)]
    for word in shape.skeleton.split()[:_WORDS_A_MESSAGE]:
        keys += word, (word, size)
    return keys
