"""The memory that judging many channels takes: real texts, each from a new author."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import typer

from benchmarks.common import command, print_table, read

_CHANNELS, _SIZES = 1000, (250_000, 1_000_000)
_MESSAGES_A_SECOND = 1000


def main(data: Path) -> None:
    texts, rows = read(data / "chat" / "twitch.parquet")["text"], []
    for size in _SIZES:
        numbers = np.arange(size)
        columns = {
            "channel": [f"channel{number % _CHANNELS}" for number in range(size)],
            "seconds": numbers / _MESSAGES_A_SECOND,
            "author": [f"author{number}" for number in range(size)],
            "text": texts[:size],
        }
        with tempfile.TemporaryDirectory() as scratch:
            pq.write_table(pa.table(columns), path := Path(scratch, "chat.parquet"), row_group_size=50_000)
            rows.append((f"{size:,}", f"{command('replay', path, '--effort', 'fast')[1]:.0f}"))
    print_table(f"Replay of {_CHANNELS:,} channels", ("Messages", "Peak MB"), rows)


if __name__ == "__main__":
    typer.run(main)
