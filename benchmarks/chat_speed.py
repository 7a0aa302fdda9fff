"""The speed and the memory of judging chat. Nothing else should be running while speed is measured."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import typer

from benchmarks.common import command, print_table, read
from benchmarks.peers import detoxify
from comity import Message, Moderator
from recipe.sources import TEST_CHANNELS

_STRETCH, _LIVE_STRETCH, _DETOXIFY_SAMPLE = 7500, 1000, 500
_CHANNELS, _SIZES = 1000, (250_000, 1_000_000)
_MESSAGES_A_SECOND = 1000


def _stretches(data: Path, length: int) -> dict[str, np.ndarray]:
    chat = read(data / "chat" / "twitch.parquet")
    rows = np.concatenate([np.flatnonzero(chat["channel"] == name)[:length] for name in TEST_CHANNELS])
    return {key: chat[key][rows] for key in ("channel", "seconds", "author", "text")}


def speed(data: Path) -> None:
    """`comity replay` with its start-up and its output, and `Channel.check`, beside Detoxify."""
    chat, log = _stretches(data, _STRETCH), data / "chat" / "moderated" / "chatty-riotgames2.log"
    sample, peer = chat["text"][:: len(chat["text"]) // _DETOXIFY_SAMPLE].tolist(), detoxify()
    started = time.perf_counter()
    peer(sample)
    rows = [("Detoxify", "", f"{len(sample) / (time.perf_counter() - started):,.0f}", "")]
    with tempfile.TemporaryDirectory() as scratch:
        table, out = Path(scratch, "chat.parquet"), Path(scratch, "out.jsonl")
        pq.write_table(pa.table(chat), table)
        for name, path, effort in (
            ("Test channels", table, "auto"),
            ("Test channels", table, "fast"),
            (log.name, log, "auto"),
        ):
            seconds, memory = command("replay", path, "--effort", effort, "-o", out)
            count = out.read_bytes().count(b"\n")
            rows.append((f"{name}, {effort}", f"{count:,}", f"{count / seconds:,.0f}", f"{memory:.0f}"))
    print_table("Replay", ("", "Messages", "A second", "Peak MB"), rows)

    chat, rows = _stretches(data, _LIVE_STRETCH), []
    for name, explain in (("`check`", True), ("`check_many` of one, unexplained", False)):
        moderator, taken = Moderator("twitch"), []
        for channel, seconds, author, text in zip(
            *(column.tolist() for column in chat.values()), strict=True
        ):
            started = time.perf_counter()
            moderator.channel(channel).check_many([Message(author, text, seconds)], explain)
            taken.append(1000 * (time.perf_counter() - started))
        rows.append((name, *(f"{value:.2f}" for value in np.percentile(taken, (50, 95, 99)))))
    print_table("Milliseconds a message", ("", "Median", "95%", "99%"), rows)


def memory(data: Path) -> None:
    """Real texts, each from a new author, dealt out to a thousand channels."""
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
    app = typer.Typer(help=__doc__, pretty_exceptions_enable=False)
    for part in (speed, memory):
        app.command()(part)
    app()
