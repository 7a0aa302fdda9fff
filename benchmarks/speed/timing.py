"""Timing a case at three sizes, and the table of how its time grows."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from benchmarks.common import print_table

_MOST_RUNS, _ENOUGH_SECONDS = 5, 0.6
# Ten is in step with the input. Other texts and the clock's noise can add a little.
_TOO_STEEP = 13
RATE, MEMORY = "A second", "Peak MB"


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0


class Case(NamedTuple):
    """:param run: makes an input of the given size, and returns the cost of the work on it alone.
    :param least: the size that stands for one item, where one is refused.
    """

    name: str
    usual: int
    unit: str
    run: Callable[[int], Cost]
    least: int = 1

    def sizes(self, shrink: int) -> tuple[int, int, int]:
        usual = max(self.usual // shrink, self.least)
        return self.least, usual, 10 * usual


def timed(work: Callable[..., object], *arguments: object) -> Cost:
    started = time.perf_counter()
    work(*arguments)
    return Cost(time.perf_counter() - started)


def typical(run: Callable[..., Cost], *arguments: object) -> Cost:
    """The median of as many runs as start within a moment, so slow work runs once."""
    costs: list[Cost] = []
    while len(costs) < _MOST_RUNS and sum(cost.seconds for cost in costs) < _ENOUGH_SECONDS:
        costs.append(run(*arguments))
    return sorted(costs)[(len(costs) - 1) // 2]


def print_growth(title: str, cases: Iterable[Case], shrink: int, more: Sequence[str] = (RATE,)) -> None:
    """:param more: which of `RATE`, at ten times, and `MEMORY`, at the usual size and ten times, to add."""
    headings = "", "Usual input", "One", "Usual", "Ten times", "Growth", *more
    print_table(f"{title}, in milliseconds", headings, (_row(case, shrink, more) for case in cases))


def _row(case: Case, shrink: int, more: Sequence[str]) -> list[str]:
    sizes = case.sizes(shrink)
    _, usual, tenfold = costs = [typical(case.run, size) for size in sizes]
    growth = tenfold.seconds / usual.seconds
    cells = {
        RATE: f"{sizes[2] / tenfold.seconds:,.0f}",
        MEMORY: f"{usual.megabytes:.0f} / {tenfold.megabytes:.0f}",
    }
    return [
        case.name,
        f"{sizes[1]:,} {case.unit}" + f" (one is {case.least})" * (case.least > 1),
        *(f"{1000 * cost.seconds:,.{int(cost.seconds < 0.01)}f}" for cost in costs),
        f"**{growth:.1f}**" if growth > _TOO_STEEP else f"{growth:.1f}",
        *(cells[heading] for heading in more),
    ]
