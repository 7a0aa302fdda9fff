"""What the server refuses, and how much it admits before it does."""

import math
import time
from dataclasses import dataclass

_MOST_BUCKETS = 50_000


class Refusal(Exception):
    """An answer with an error status. `cause` is the short name by which such refusals are counted.

    :param detail: what one API adds to its error body.
    """

    def __init__(
        self, status: int, cause: str, message: str, retry: float | None = None, **detail: object
    ) -> None:
        super().__init__(message)
        self.status, self.cause, self.message, self.detail = status, cause, message, detail
        self.headers = {"Retry-After": str(math.ceil(retry))} if retry else {}


def overloaded() -> Refusal:
    return Refusal(503, "overloaded", "The server has too much to do. Try again shortly.", retry=1)


@dataclass(frozen=True)
class Limits:
    """:param rate: texts a second for each key, which may use five seconds' worth at once.
    :param requests: how many may be in hand at once, streams included.
    :param keep: the seconds for which chat is kept.
    """

    body_bytes: int = 2_000_000
    body_seconds: float = 30
    batch: int = 1000
    rate: int = 5000
    requests: int = 2000
    streams: int = 200
    keep: int = 72 * 3600


class Buckets:
    """A token bucket for each name. A request may overdraw a bucket that is full, so any batch can pass."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._levels: dict[str, tuple[float, float]] = {}

    def wait(self, name: str, cost: float = 1) -> float:
        """Take `cost` tokens and return 0, or else return the seconds until they are there."""
        now = time.monotonic()
        level, then = self._levels.get(name, (self._burst, now))
        level = min(level + (now - then) * self._rate, self._burst)
        if (lacking := min(cost, self._burst) - level) > 0:
            return lacking / self._rate
        self._levels.pop(name, None)
        self._levels[name] = level - cost, now
        if len(self._levels) > _MOST_BUCKETS:
            del self._levels[next(iter(self._levels))]  # the longest unused
        return 0
