"""Telling a log's format by its contents, and opening it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePath

from comity.errors import InputError
from comity.readers.logs.chatty import Chatty
from comity.readers.logs.irc import Irc
from comity.readers.logs.lines import LineReader, split_line
from comity.readers.logs.log import Layout, Log
from comity.readers.logs.source import LogSource, unpacked
from comity.readers.source import Source, open_source


@contextmanager
def open_log(path: str | Path) -> Iterator[Log]:
    """Open a chat log, gzipped or not. The path "-" is standard input."""
    with ExitStack() as stack:
        packed = open_source(Path(path), stack, LogSource)
        source = unpacked(packed)
        if not (reader := _line_reader(source)):
            raise InputError(f"{source.name} is not a chat log.")
        lines = lambda: (
            (n, line.rstrip("\r\n")) for n, line in enumerate(source.lines(), 1) if not line.isspace()
        )
        channel = re.sub(r"\W", "", PurePath(source.name).stem).lower()
        yield Log(
            source.name,
            Layout(partial(reader, channel), lines, "line", source.share_read, False),
            packed.share_read,
        )


def is_log(path: str | Path) -> bool:
    """Whether a file is in one of the chat formats proper."""
    with ExitStack() as stack:
        return Path(path).is_file() and bool(
            _line_reader(unpacked(open_source(Path(path), stack, LogSource)))
        )


def _line_reader(source: Source) -> type[LineReader] | None:
    for reader in (Irc, Chatty):
        if sum(bool(reader.sign.match(split_line(line)[1])) for line in source.head) > len(source.head) / 3:
            return reader
    return None
