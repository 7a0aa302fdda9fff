"""A file or pipe, read as text a block at a time."""

import codecs
import io
import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import cast

from charset_normalizer import from_bytes

from comity.errors import InputError

BLOCK_BYTES = 1 << 18
MAX_ROW_CHARACTERS = 16_000_000
ENCODINGS = ["utf_16", "utf_8", "cp1252"]


class Source:
    """The bytes of one input. With a `path` they can be read again and again; from a pipe, once."""

    #: How many lines of a pipe to wait for before telling its layout.
    awaited_lines = 1

    def __init__(
        self,
        stream: io.BufferedIOBase,
        name: str,
        path: Path | None,
        share_piped: Callable[[], float | None] = lambda: None,
    ) -> None:
        self.name = name
        self.path = path
        #: Whether reading another line may mean waiting for it.
        self.caught_up = False
        self._stream, self._share_piped = stream, share_piped
        self.start = b""
        while len(self.start) < BLOCK_BYTES and self.start.lstrip().count(b"\n") < self.awaited_lines:
            if not (block := stream.read1(BLOCK_BYTES)):
                break
            self.start += block

    @cached_property
    def head(self) -> list[str]:
        """The first lines, to tell the layout by. The last may be cut short."""
        return _split("".join(self._decode([self.start])))[:200]

    def blocks(self) -> Iterator[bytes]:
        if self.path:
            self._stream.seek(len(self.start))
        yield self.start
        while block := self._stream.read1(BLOCK_BYTES):
            yield block

    def pieces(self) -> Iterator[str]:
        return self._decode(self.blocks())

    def text(self, limit: int) -> str:
        """All of it, or enough to show that it is over `limit` characters."""
        text = ""
        for piece in self.pieces():
            if len(text := text + piece) > limit:
                break
        return text

    def lines(self, newline: str = "") -> Iterator[str]:
        """The lines, each with its own line end: `newline`, or by default any of the three."""
        count, unfinished = 0, ""
        for piece in self.pieces():
            ends = "\n" in piece or "\r" in piece or unfinished.endswith("\r")
            lines = _split(unfinished + piece, newline) if ends else [unfinished + piece]
            unfinished = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            last = next((i for i in reversed(range(len(lines))) if lines[i].strip()), 0)
            self.caught_up = False
            yield from lines[:last]
            self.caught_up = self.path is None
            yield from lines[last:]
            count += len(lines)
            if len(unfinished) > MAX_ROW_CHARACTERS:
                raise InputError(
                    f"{self.name}: line {count + 1:,} is over {MAX_ROW_CHARACTERS:,} characters."
                )
        if unfinished:
            yield unfinished

    def share_read(self) -> float | None:
        return self._stream.tell() / max(self.path.stat().st_size, 1) if self.path else self._share_piped()

    def _decode(self, blocks: Iterable[bytes]) -> Iterator[str]:
        """ASCII reads the same in UTF-8 and Windows-1252, so the first other piece names the encoding."""
        pieces = _whole_characters(blocks)
        for piece in pieces:
            if piece.isascii():
                yield piece.decode()
                continue
            decoder = codecs.getincrementaldecoder(self._encoding(piece))(errors="replace")
            yield decoder.decode(piece).removeprefix("\ufeff")
            yield from map(decoder.decode, pieces)
            yield decoder.decode(b"", final=True)

    def _encoding(self, piece: bytes) -> str:
        # A cut after a line end splits a UTF-16 unit.
        sample = piece[:-1] if len(piece) % 2 and piece[-1] in b"\n\r, " else piece
        # Disguised words look like mojibake to the library's ranking, so any encoding that fits goes by ours.
        fits = from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        if not fits:
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        return min((name for fit in fits for name in fit.could_be_from_charset), key=ENCODINGS.index)


def open_source(path: Path, stack: ExitStack, kind: type[Source] = Source) -> Source:
    """The path "-" is standard input."""
    if str(path) == "-":
        return kind(cast(io.BufferedIOBase, sys.stdin.buffer), "Standard input", None)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    try:
        stream = stack.enter_context(path.open("rb"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return kind(stream, str(path), path if path.is_file() else None)


def saved(source: Source, stack: ExitStack) -> Source:
    """A source that can be read again and again: a pipe is copied to a temporary file."""
    if source.path:
        return source
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="comity-")), "input")
    with path.open("wb") as copy:
        copy.writelines(source.blocks())
    return type(source)(stack.enter_context(path.open("rb")), source.name, path)


def _whole_characters(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut after a line end or else a comma or space."""
    held = b""
    for block in blocks:
        held += block
        cut = next(filter(None, (held.rfind(mark) + 1 for mark in b"\n\r, ")), 0)
        if not cut and len(held) > MAX_ROW_CHARACTERS:
            cut = len(held)
        if cut:
            yield held[:cut]
            held = held[cut:]
    yield held


def _split(text: str, newline: str = "") -> list[str]:
    # str.splitlines would also cut at form feeds and U+2028, which belong to the text.
    return io.StringIO(text, newline=newline).readlines()
