"""Sorting recent messages into groups of near-copies."""

from itertools import pairwise
from zlib import crc32

from comity.chat.tallies import count_down
from comity.chat.verdict import Wave
from comity.text.likeness import likeness

# Shorter skeletons must be equal to be copies. In so few letters, a small change makes another message.
_SHORTEST_NEAR = 18
_LIKENESS = 0.78
_MOST_KEYS = 24


class Copies:
    """Recent messages that say nearly the same. `authors` counts each one's."""

    __slots__ = ("authors", "flagged", "keys", "raid", "removed", "size", "skeleton", "strangers", "wave")

    def __init__(self, skeleton: str) -> None:
        self.skeleton = skeleton
        self.keys: list[str | int] = []
        self.authors: dict[str, int] = {}
        self.size = self.strangers = self.flagged = self.removed = 0
        #: Whether new accounts have made it a wave, whatever it says.
        self.raid = False
        self.wave: Wave | None = None


class CopyIndex:
    """Finds a message's group with a few look-ups, however many groups there are."""

    def __init__(self) -> None:
        self._groups: dict[str | int, Copies] = {}

    def add(self, skeleton: str, author: str) -> Copies:
        if not (group := self._groups.get(skeleton)):
            keys = _keys(skeleton)
            group = self._alike(skeleton, keys) or Copies(skeleton)
            if len(group.keys) < _MOST_KEYS:
                group.keys += keys
                for key in keys:
                    self._groups[key] = group
        group.size += 1
        group.authors[author] = group.authors.get(author, 0) + 1
        return group

    def _alike(self, skeleton: str, keys: list[str | int]) -> Copies | None:
        unlike: list[Copies] = []
        for group in filter(None, map(self._groups.get, keys)):
            if group not in unlike:
                if likeness(skeleton, group.skeleton) >= _LIKENESS:
                    return group
                unlike.append(group)
        return None

    def drop(self, group: Copies, author: str) -> None:
        group.size -= 1
        count_down(group.authors, author)
        if not group.size:
            for key in group.keys:
                if self._groups.get(key) is group:
                    del self._groups[key]


def _keys(skeleton: str) -> list[str | int]:
    """The whole, its two ends and the extreme hashes of its word pairs. Noise seldom changes them all."""
    if len(skeleton) < _SHORTEST_NEAR:
        return [skeleton]
    pairs = sorted(map(crc32, map(b" ".join, pairwise(skeleton.encode(errors="replace").split()))))
    return [skeleton, f"<{skeleton[:12]}", f">{skeleton[-12:]}", *pairs[:2], *pairs[-1:]]
