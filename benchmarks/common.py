"""The data, running a command, and printing results as Markdown."""

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from comity.lexicon.lexicon import Lexicon
from comity.model.model import Model
from comity.readers.term_lists import read_terms
from comity.training.examples import Examples

# Run as a grandchild, so that the peak memory is the command's own and not inherited from this process.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, "-m", "comity", *sys.argv[1:]], check=True, capture_output=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""

Columns = dict[str, np.ndarray]


def read(path: Path) -> Columns:
    table = pq.read_table(path)
    return {name: table[name].to_numpy() for name in table.column_names}


def labelled(data: Path, name: str, split: str | None = "test") -> Columns:
    columns = read(data / "labelled" / f"{name}.parquet")
    return {key: values[columns["split"] == split] if split else values for key, values in columns.items()}


def examples(columns: Columns, label: str = "toxic") -> Examples:
    return Examples.of(columns["text"].tolist(), columns[label], columns["split"])


def starting_lexicon(data: Path, model: Model) -> Lexicon:
    """All of Wiegand's base lexicon, which is what Chen et al. start from."""
    return Lexicon(read_terms(data / "lexicon" / "baseLexicon.txt", model.folder(), abusive_only=False))


def command(*arguments: object) -> tuple[float, float]:
    """The seconds and megabytes that a `comity` command takes."""
    printed = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, arguments)], check=True, capture_output=True
    )
    taken, memory = map(float, printed.stdout.split())
    return taken, memory


def print_table(title: str, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    headings = list(headings)
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
