"""Telling a log's format by its contents, and opening it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath

from comity.errors import InputError
from comity.readers.delimited import find_dialect
from comity.readers.formats import NEED_A_FILE, find_format, read_format
from comity.readers.logs.chatterino import Chatterino, NamedLines
from comity.readers.logs.chatty import Chatty
from comity.readers.logs.documents import export_layout, find_export
from comity.readers.logs.irc import Irc
from comity.readers.logs.justlog import Justlog
from comity.readers.logs.lines import LONGEST_LINE, LineReader, split_line
from comity.readers.logs.log import REHEARSED_RECORDS, Layout, Log
from comity.readers.logs.source import LogSource
from comity.readers.logs.table import TEXT_KEYS, TableReader, find_columns
from comity.readers.names import listed
from comity.readers.packed import unpacked
from comity.readers.rows import Row
from comity.readers.source import Source, open_source, saved

_FORMATS = (
    "Comity reads Twitch IRC, Chatty, Chatterino, justlog, rustlog, TwitchDownloader, chat-downloader, "
    "yt-dlp live chat, DiscordChatExporter JSON, lines of `name: text`, and tables with a `text` column."
)
_SLASHED_DATE = re.compile(r"(?<![\d/-])\d\d?[/-]\d\d?(?:[/-]\d\d|,? \d\d?:\d\d)")
_AROUND_CHANNEL = re.compile(r"^\d{4}-\d\d(?:-\d\d)?[_ -]|[_ -]\d{4}-\d\d-\d\d$|#")


@contextmanager
def open_log(path: str | Path) -> Iterator[Log]:
    """Open a chat log, gzipped or not. The path "-" is standard input."""
    with ExitStack() as stack:
        source = unpacked(open_source(Path(path), stack, LogSource))
        yield Log(source.name, _layout(source, _channel(Path(path)), stack))


def is_log(path: str | Path) -> bool:
    """Whether a file is in a chat format proper, as opposed to a table or plain lines. A pipe is not read."""
    if str(path) == "-" or not Path(path).is_file():
        return False
    try:
        with ExitStack() as stack:
            source = unpacked(open_source(Path(path), stack, LogSource))
            if find_export(source):
                return True
            reader = _line_reader(source)
            return reader is not None and (reader is not NamedLines or _is_stamped(_first_lines(source)))
    except InputError:
        return False


def _layout(source: Source, channel: str, stack: ExitStack) -> Layout:
    if export := find_export(source):
        return export_layout(export, source, channel, stack)
    if _SLASHED_DATE.search("".join(source.head)):
        # Whether the day or the month comes first may take a pass of its own.
        source = saved(source, stack)
    if not (reader := _line_reader(source)):
        return _table_layout(source, channel, stack)
    # Where lines end in a line feed, a lone carriage return is part of what someone typed.
    newline = "\n" if sum(line.endswith("\n") for line in source.head) >= min(len(source.head) / 5, 2) else ""

    def lines() -> Iterator[tuple[int, str]]:
        numbered = enumerate(source.lines(newline), 1)
        return ((number, line.rstrip("\r\n")) for number, line in numbered if not line.isspace())

    return Layout(
        partial(reader, channel), lines, "line", source.share_read, bool(source.path), len(source.head)
    )


def _line_reader(source: Source) -> type[LineReader] | None:
    lines = _first_lines(source)
    for named in (Chatty, Chatterino):
        if named.header and any(named.header.match(line) for line in lines[:5]):
            return named
    bodies = [split_line(line)[1] for line in lines]

    def share(reader: type[LineReader]) -> float:
        return sum(1 for body in bodies if reader.sign.match(body)) / max(len(bodies), 1)

    if share(best := max((Irc, Justlog, Chatty), key=share)) >= 1 / 3:
        return best
    stamped, named_share = _is_stamped(lines), share(NamedLines)
    if named_share < (1 / 4 if stamped else 1 / 2):
        return None
    if not NamedLines.sign.match(bodies[0]) and find_dialect(source, TEXT_KEYS).header.names_text:
        return None
    return Chatterino if stamped and share(Chatterino) >= 0.9 * named_share else NamedLines


def _first_lines(source: Source) -> list[str]:
    return [line[:LONGEST_LINE].rstrip("\r\n") for line in source.head if not line.isspace()]


def _is_stamped(lines: list[str]) -> bool:
    return sum(1 for line in lines if split_line(line)[0]) >= len(lines) / 2


def _table_layout(source: Source, channel: str, stack: ExitStack) -> Layout:
    try:
        found = find_format(source, TEXT_KEYS)
        file = saved(source, stack) if found in NEED_A_FILE else source
        table = read_format(file, found, TEXT_KEYS, None)
        sample = list(islice(table.rows, 1 if found == "lines" else REHEARSED_RECORDS))
    except InputError as error:
        raise InputError(f"{error} {_FORMATS}") from None
    if found == "lines":
        raise InputError(f"{source.name} is not a chat log. {_FORMATS}")
    if not (columns := find_columns(table.columns, sample)):
        raise InputError(f"{source.name} has no text column among {listed(table.columns)}. {_FORMATS}")
    unread = [chain(sample, table.rows)]

    def rows() -> Iterator[tuple[int, Row]]:
        again = unread.pop() if unread else read_format(file, found, TEXT_KEYS, None).rows
        return ((row.number, row) for row in again)

    unit = "line" if found == "jsonl" else "row"
    return Layout(partial(TableReader, columns, channel), rows, unit, table.share_read, bool(file.path))


def _channel(path: PurePath) -> str:
    """The channel that a file's name suggests, as in `name-2024-09-02.log` and `2024-09-02_#name.log`."""
    name = _AROUND_CHANNEL.sub("", path.name.partition(".")[0]).lower()
    return "chat" if name in ("", "-") else name
