"""Appending live chat to a file that `comity replay` reads."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

from comity.errors import InputError
from comity.message import Message
from comity.platforms.inbox import Heard, Notice
from comity.readers.logs.recorded import VERSION
from comity.scanning.values import as_json

_START = b'{"comity":'


@contextmanager
def recording(path: Path) -> Iterator[BinaryIO]:
    """Open a new file, or an earlier recording to go on with."""
    if path.is_file() and path.stat().st_size:
        with path.open("r+b") as file:
            if not _START.startswith(file.read(len(_START))):
                raise InputError(f"{path} holds something other than a recording. Name another file.")
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a crash cut the last line short
                file.write(b"\n")
    with path.open("ab") as file:
        yield file


def record(file: BinaryIO, batch: Sequence[tuple[str, Heard]]) -> None:
    """Append each channel's events. Of the notices, only gaps are kept."""
    now, lines = round(time.time(), 3), []
    for channel, heard in batch:
        if isinstance(heard, Notice) and heard.kind != "gap":
            continue
        fields = heard._asdict() if isinstance(heard, tuple) else asdict(heard)
        kind = "message" if isinstance(heard, Message) else "stream"
        line = {"comity": VERSION, "channel": channel, "kind": kind, "time": now}
        lines.append(as_json(line | {key: v for key, v in fields.items() if v not in (None, ())}) + b"\n")
    file.write(b"".join(lines))
    file.flush()
