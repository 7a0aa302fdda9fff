"""How the flags compare with what a channel's moderators really removed."""

from collections import Counter, deque
from typing import Any, get_args

from comity.chat.bots import Decider
from comity.chat.window import Line
from comity.replaying.playback import Row

# An unban counts if it comes within this many later removals.
_REVERSIBLE = 10_000


class Agreement:
    def __init__(self) -> None:
        self._left = 0
        self._reversible: deque[tuple[Line, Decider, bool]] = deque()
        self._settled: Counter[tuple[str, bool]] = Counter()

    def add(self, row: Row, decider: Decider | None) -> None:
        """Count a message that was flagged, removed or both."""
        if decider is None:
            self._left += 1
            return
        self._reversible.append((row.line, decider, row.verdict.flagged))
        if len(self._reversible) > _REVERSIBLE:
            self._settled[_outcome(*self._reversible.popleft())] += 1

    def to_dict(self) -> dict[str, Any]:
        counts = self._settled + Counter(_outcome(*removed) for removed in self._reversible)
        return {
            **{
                who: {"removed_and_flagged": counts[who, True], "removed_and_missed": counts[who, False]}
                for who in get_args(Decider)
            },
            "flagged_and_left": self._left,
            "reversed": counts["reversed", True] + counts["reversed", False],
        }


def _outcome(line: Line, decider: Decider, flagged: bool) -> tuple[str, bool]:
    return "reversed" if line.reversed else decider, flagged
