"""The data, and printing results as Markdown."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from comity.training.examples import Examples

Columns = dict[str, np.ndarray]


def read(path: Path) -> Columns:
    table = pq.read_table(path)
    return {name: table[name].to_numpy() for name in table.column_names}


def labelled(data: Path, name: str, split: str | None = "test") -> Columns:
    columns = read(data / "labelled" / f"{name}.parquet")
    return {key: values[columns["split"] == split] if split else values for key, values in columns.items()}


def examples(columns: Columns, label: str = "toxic") -> Examples:
    return Examples.of(columns["text"].tolist(), columns[label], columns["split"])


def print_table(title: str, headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    headings = list(headings)
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
