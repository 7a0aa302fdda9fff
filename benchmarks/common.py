"""The data, running a command or a server, and printing results as Markdown."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx2
import numpy as np
import pyarrow.parquet as pq

from comity.lexicon.lexicon import Lexicon
from comity.model.model import Model
from comity.readers.term_lists import read_terms
from comity.store.database import Store
from comity.store.keys import add_key
from comity.training.examples import Examples

# Run as a grandchild, so that the peak memory is the command's own and not inherited from this process.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, "-m", "comity", *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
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


def command(*arguments: object, stdin: bytes = b"") -> tuple[float, float]:
    """The seconds and megabytes that a `comity` command takes."""
    printed = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, arguments)], input=stdin, capture_output=True
    )
    if printed.returncode:
        raise RuntimeError(printed.stderr.decode())
    taken, memory = map(float, printed.stdout.split())
    return taken, memory


@contextmanager
def empty_home() -> Iterator[Path]:
    """A new `COMITY_HOME`. The user's own terms, database and settings are out of reach meanwhile."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("COMITY_")}
    with TemporaryDirectory() as home, patch.dict(os.environ, others | {"COMITY_HOME": home}, clear=True):
        yield Path(home)


@contextmanager
def serving() -> Iterator[httpx2.Client]:
    """A client of `comity serve`, with an admin's key. Use it inside `empty_home`."""
    with Store() as store:
        key = {"Authorization": f"Bearer {add_key(store, 'benchmark', ['admin'], 'benchmark')}"}
    serve = [sys.executable, "-m", "comity", "serve", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stderr if "serving on" in line).split()[-1]
            with httpx2.Client(base_url=url, headers=key, timeout=120, trust_env=False) as http:
                yield http
        finally:
            server.terminate()


def server_cpu(http: httpx2.Client) -> float:
    return float(re.search(r"^process_cpu_seconds_total (\S+)", http.get("/metrics").text, re.M)[1])


def print_table(title: str, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    headings = list(headings)
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
