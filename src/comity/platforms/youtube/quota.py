"""Counting the day's units, and pacing the polls so that they last."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo

from filelock import FileLock

from comity.errors import InputError
from comity.files import home, replacing
from comity.platforms.connector import TryLater
from comity.platforms.youtube.clock import Clock
from comity.replaying.wording import length


class Cost(NamedTuple):
    units: int
    is_action: bool = False


LOOKUP, POLL, DELETE, BAN = Cost(1), Cost(5), Cost(20, True), Cost(200, True)

_PACIFIC = ZoneInfo("America/Los_Angeles")
# Google's reset can be late, and an allowance can be raised, so a refusal holds only this long.
RECHECK = 600
# A stream is taken to outlast its expected end by this share of its age, so the units never quite run out.
_OVERRUN = 0.25
_LEASE = 120


@dataclass(frozen=True)
class Budget:
    """
    :param quota: the units that Google allows the project in a day.
    :param reserve: the share of them that reading leaves for actions.
    :param hours: how long a stream is expected to last.
    """

    quota: float = 10_000
    reserve: float = 0.3
    hours: float = 4

    def __post_init__(self) -> None:
        for name, low, high in (("quota", 100, 10**12), ("reserve", 0, 0.9), ("hours", 0.1, 1000)):
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"{_variable(name)} must be from {low} to {high:,}, not {value:g}.")

    @classmethod
    def from_environment(cls) -> Self:
        given = {}
        for name in ("quota", "reserve", "hours"):
            if written := os.environ.get(_variable(name)):
                try:
                    given[name] = float(written)
                except ValueError:
                    example = f"a number such as {getattr(cls, name)}"
                    raise InputError(f"{_variable(name)} must be {example}, not {written!r}.") from None
        return cls(**given)


def _variable(name: str) -> str:
    return f"COMITY_YOUTUBE_{name.upper()}"


class Spent(TryLater):
    """The day's quota does not cover a request."""


class Quota:
    """One count for all videos and processes. Every method blocks on its file."""

    def __init__(self, budget: Budget, clock: Clock) -> None:
        self.budget, self._clock = budget, clock

    def spend(self, cost: Cost) -> None:
        """Count a request before it is sent, or raise `Spent`."""
        with self._today() as day:
            if day["refused"] > self._clock.now() or cost.units > self._left(day):
                raise self._spent(day, "The day's YouTube quota is spent")
            if not cost.is_action and cost.units > self._left_to_read(day):
                raise self._spent(day, "The day's YouTube quota is spent, but for the reserve for actions")
            day["acted" if cost.is_action else "read"] += cost.units

    def refund(self, cost: Cost) -> None:
        with self._today() as day:
            purpose = "acted" if cost.is_action else "read"
            day[purpose] = max(day[purpose] - cost.units, 0)

    def refused(self) -> Spent:
        """Note that Google has counted more than we have."""
        with self._today() as day:
            day["refused"] = self._clock.now() + RECHECK
            return self._spent(day, "Google says that the project's YouTube quota is spent")

    def pace(self, reader: str, video: str, start: float, least: float) -> float:
        """The seconds until a reader's next poll. It takes its share of the units until it leaves or lapses.

        :param start: when the stream began, or is due to.
        """
        now = self._clock.now()
        with self._today() as day:
            end = max(day["joined"].setdefault(video, now), start) + self.budget.hours * 3600
            ahead = min(max(end - now, 0) + max(now - start, 0) * _OVERRUN, day["reset"] - now)
            polls = max(self._left_to_read(day) / POLL.units / len({*day["readers"], reader}), 1)
            wait = max(least, ahead / polls)
            day["readers"][reader] = {"video": video, "wait": wait, "until": now + wait + _LEASE}
        return wait

    def leave(self, reader: str) -> None:
        with self._today() as day:
            day["readers"].pop(reader, None)

    def status(self) -> dict[str, Any]:
        """The units, when they reset, and each followed video's seconds between polls."""
        with self._today() as day:
            return {
                "quota": int(self.budget.quota),
                "spent": day["read"] + day["acted"],
                "left": 0 if day["refused"] > self._clock.now() else self._left(day),
                "reset": day["reset"],
                "delays": {reader["video"]: reader["wait"] for reader in day["readers"].values()},
            }

    def _left(self, day: dict[str, Any]) -> int:
        return max(int(self.budget.quota) - day["read"] - day["acted"], 0)

    def _left_to_read(self, day: dict[str, Any]) -> float:
        return self._left(day) - max(self.budget.quota * self.budget.reserve - day["acted"], 0)

    def _spent(self, day: dict[str, Any], cause: str) -> Spent:
        seconds = day["reset"] - self._clock.now()
        return Spent(
            f"{cause}. Comity goes on by itself at the reset, which is at midnight Pacific time, "
            f"in {length(seconds)}. Until then, moderate on YouTube. For more units, ask Google for a "
            f"higher quota and set {_variable('quota')} to it.",
            seconds,
        )

    @contextmanager
    def _today(self) -> Iterator[dict[str, Any]]:
        with _shared_count() as day:
            now = self._clock.now()
            if day.get("reset") != (reset := _next_reset(now)):
                day.update(reset=reset, read=0, acted=0, refused=0, joined={})
            day["readers"] = {name: one for name, one in day.get("readers", {}).items() if one["until"] > now}
            yield day


@contextmanager
def _shared_count() -> Iterator[dict[str, Any]]:
    """Yield the file's entries under its lock, and save them if they change. A damaged file starts empty."""
    path = home() / "youtube" / "quota.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            before = path.read_text(encoding="utf-8")
            entries = dict(json.loads(before))
        except (FileNotFoundError, ValueError, TypeError):
            before, entries = "{}", {}
        yield entries
        if (after := json.dumps(entries)) != before:
            with replacing(path) as draft:
                draft.write_text(after, encoding="utf-8")


def _next_reset(now: float) -> float:
    tomorrow = datetime.fromtimestamp(now, _PACIFIC).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), _PACIFIC).timestamp()
