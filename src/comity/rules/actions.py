"""What is to be done about a message, and lengths of time as people write them."""

import re
from typing import Literal, NamedTuple, get_args

from comity.errors import InputError
from comity.rules.suggestions import did_you_mean

# From the mildest to the strongest. `penalty` stands for the author's next step on the ladder.
Kind = Literal["review", "delete", "warn", "timeout", "ban", "penalty"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LONGEST_TIMEOUT = 14 * 86_400  # Twitch's limit

_UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_DURATION = re.compile(r"(\d{1,9}) ?(w|weeks?|d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)")


class Action(NamedTuple):
    kind: Kind
    seconds: int | None = None

    @classmethod
    def parse(cls, written: str) -> "Action":
        kind, _, length = written.strip().lower().partition(" ")
        if kind not in KINDS or bool(length) != (kind == "timeout"):
            raise InputError(
                f"{written!r} is no action.{'' if kind in KINDS else did_you_mean(kind, KINDS)} Use review, "
                "delete, warn, ban, penalty, or timeout with a length such as 'timeout 10m'."
            )
        seconds = duration(length) if length else None
        if seconds and seconds > LONGEST_TIMEOUT:
            raise InputError(f"{written!r} is over the longest timeout, which is two weeks.")
        return cls(kind, seconds)

    @property
    def strength(self) -> tuple[int, int]:
        return KINDS.index(self.kind), self.seconds or 0

    def __str__(self) -> str:
        return f"{self.kind} {spelled(self.seconds)}" if self.seconds else self.kind


REVIEW = Action("review")


def duration(written: str) -> int:
    """The seconds in a length such as `90s`, `10m` or `2 hours`."""
    if not (found := _DURATION.fullmatch(written.strip().lower())) or not int(found[1]):
        raise InputError(f"{written!r} is no length of time. Write it as 30s, 10m, 2h, 1d or 1w.")
    return int(found[1]) * next(size for unit, size in _UNITS.items() if unit[0] == found[2][0])


def spelled(seconds: int) -> str:
    return next(f"{seconds // size}{unit[0]}" for unit, size in _UNITS.items() if seconds % size == 0)
