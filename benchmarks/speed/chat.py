"""Whole chats beside Detoxify: `comity replay` with its start-up and its output, and `Channel.check`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.common import command, print_table
from benchmarks.peers import detoxify
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import timed
from comity import Message, Moderator

STRETCH, _LIVE_STRETCH, _DETOXIFY_SAMPLE = 7500, 1000, 500
_LOG = "chatty-riotgames2.log"


def report(inputs: Inputs) -> None:
    with TemporaryDirectory() as scratch:
        _replay(inputs, Path(scratch))
    _live(inputs)


def _replay(inputs: Inputs, scratch: Path) -> None:
    chat = inputs.stretches(inputs.shrunk(STRETCH))
    sample = chat["text"][:: len(chat["text"]) // inputs.shrunk(_DETOXIFY_SAMPLE)].tolist()
    rows = [("Detoxify", "", f"{len(sample) / timed(detoxify(), sample).seconds:,.0f}", "")]
    table, log, out = scratch / "chat.parquet", scratch / _LOG, scratch / "out.jsonl"
    pq.write_table(pa.table(chat), table)
    lines = (inputs.data / "chat" / "moderated" / _LOG).read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[: inputs.shrunk(len(lines))]))
    for name, path, effort in (
        ("Test channels", table, "auto"),
        ("Test channels", table, "fast"),
        (_LOG, log, "auto"),
    ):
        seconds, memory = command("replay", path, "--effort", effort, "-o", out)
        count = out.read_bytes().count(b"\n")
        rows.append((f"{name}, {effort}", f"{count:,}", f"{count / seconds:,.0f}", f"{memory:.0f}"))
    print_table("Replay", ("", "Messages", "A second", "Peak MB"), rows)


def _live(inputs: Inputs) -> None:
    chat, rows = inputs.stretches(inputs.shrunk(_LIVE_STRETCH)), []
    said = list(zip(*(chat[key].tolist() for key in ("channel", "author", "text", "seconds")), strict=True))
    for name, explain in (("`check`", True), ("`check_many` of one, unexplained", False)):
        moderator = Moderator("twitch")
        taken = [1000 * timed(_judge, moderator, explain, *one).seconds for one in said]
        rows.append((name, *(f"{value:.2f}" for value in np.percentile(taken, (50, 95, 99)))))
    print_table("Milliseconds a message", ("", "Median", "95%", "99%"), rows)


def _judge(moderator: Moderator, explain: bool, channel: str, author: str, text: str, seconds: float) -> None:
    moderator.channel(channel).check_many([Message(author, text, seconds)], explain)
