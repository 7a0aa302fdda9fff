"""PYTHONPATH=.:tests python -m benchmarks.speed DATA"""

import sys
import time
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.common import empty_home
from benchmarks.speed.inputs import Inputs

Part = StrEnum("Part", "rates chat python commands http console")


def main(
    data: Path,
    part: Annotated[list[Part] | None, typer.Option(help="Run this part alone. It may be repeated.")] = None,
    shrink: Annotated[int, typer.Option(min=1, help="Divide the sizes by this, for a trial run.")] = 1,
) -> None:
    """Time every feature through every interface. Nothing else should be running."""
    inputs = Inputs(data.resolve(), shrink)
    for name in part or Part:
        started = time.monotonic()
        with empty_home():
            import_module(f"benchmarks.speed.{name}").report(inputs)
        print(f"\nThe part {name} took {time.monotonic() - started:.0f} seconds.", file=sys.stderr)


if __name__ == "__main__":
    typer.run(main)
