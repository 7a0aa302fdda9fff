"""Telling the JSON exports apart, and finding their records."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from comity.errors import InputError
from comity.readers.json_document import Document
from comity.readers.logs.chat_downloader import ChatDownloader
from comity.readers.logs.clock import Clock
from comity.readers.logs.discord import Discord
from comity.readers.logs.exports import ExportReader, Fields, Line, fields_of
from comity.readers.logs.log import Layout
from comity.readers.logs.recorded import Recorded
from comity.readers.logs.source import LogSource
from comity.readers.logs.twitch_downloader import TwitchDownloader
from comity.readers.logs.youtube import YouTube
from comity.readers.source import Source, saved

_READERS = (Recorded, YouTube, TwitchDownloader, Discord, ChatDownloader)
_RECORD_ARRAYS = ("", "comments", "messages")
#: TwitchDownloader ends with pictures, which can be far larger than the chat.
_PICTURES = ("embeddedData", "emotes")


class Export(NamedTuple):
    """`about` holds the document's values beside the records, and is `None` for JSON Lines."""

    reader: type[ExportReader]
    about: Fields | None


def find_export(source: Source) -> Export | None:
    records: list[Fields] = [{}]
    about: Fields = {}
    # Only the start is at hand, so the document is bound to seem cut short.
    with suppress(InputError):
        for key, in_array, value in Document(LogSource(io.BytesIO(source.start), "", None)).parts():
            if not in_array:
                about[key] = value
            elif key in _RECORD_ARRAYS and isinstance(value, dict):
                records.append(value)
    if reader := _reader(records, about):
        return Export(reader, about)
    lines = []
    for line in source.head:
        with suppress(InputError):
            lines.append(fields_of(Line(line)))
    return Export(reader, None) if (reader := _reader(lines, {})) else None


def export_layout(export: Export, source: Source, channel: str, stack: ExitStack) -> Layout:
    about = export.about or {}
    if export.reader is TwitchDownloader and export.about is not None and "video" not in about:
        # The older shape names its channel after the comments.
        source = saved(source, stack)
        about = {key: value for key, in_array, value in Document(source).parts(_PICTURES) if not in_array}

    def reader(clock: Clock) -> ExportReader:
        made = export.reader(channel, clock)
        made.describe(about)
        return made

    def lines() -> Iterator[tuple[int, Any]]:
        return ((number, Line(line)) for number, line in enumerate(source.lines(), 1) if not line.isspace())

    def elements() -> Iterator[tuple[int, Any]]:
        parts = Document(source).parts(_PICTURES)
        return enumerate((value for key, in_array, value in parts if in_array and key in _RECORD_ARRAYS), 1)

    if export.about is None:
        return Layout(reader, lines, "line", source.share_read, False, len(source.head))
    return Layout(reader, elements, "item", source.share_read, False)


def _reader(records: list[Fields], about: Fields) -> type[ExportReader] | None:
    return next((kind for kind in _READERS if any(kind.recognises(r, about) for r in records)), None)
