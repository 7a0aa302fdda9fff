"""Gzipped input."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import Any

from comity.errors import InputError
from comity.readers.source import Source

_STRETCH_BYTES = 8 << 20
#: Real text packs to a tenth or so. Gzip's own limit is about 1,000.
_GREATEST_RATIO = 200


def unpacked(source: Source) -> Source:
    """What a gzipped source holds, to be read once like a pipe. Any other source, as it is."""
    if not source.start.startswith(b"\x1f\x8b"):
        return source
    stretches = _Blocks(_stretches(source))

    def share_read() -> float | None:
        share = source.share_read()
        return share and share * stretches.given / max(stretches.taken, 1)

    return type(source)(io.BufferedReader(stretches), source.name, None, share_read)


def _stretches(source: Source) -> Iterator[bytes]:
    """Unpack well ahead of the reader, so that a bomb is refused before its lines are judged."""
    packed = _Blocks(source.blocks())
    before = 0
    try:
        with gzip.GzipFile(fileobj=io.BufferedReader(packed)) as stream:
            while stretch := stream.read(_STRETCH_BYTES):
                if len(stretch) == _STRETCH_BYTES > (packed.given - before) * _GREATEST_RATIO:
                    raise InputError(
                        f"{source.name} unpacks to over {_GREATEST_RATIO} times its size, as a gzip bomb "
                        "does. If you trust it, unpack it first."
                    )
                before = packed.given
                yield stretch
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        state = "cut short" if isinstance(error, EOFError) else "damaged"
        raise InputError(
            f"{source.name} is a gzip file that is {state}. Copy it again, or read what `gzip -dc` saves."
        ) from None


class _Blocks(io.RawIOBase):
    """Blocks of bytes as a stream, with a count of the bytes taken in and given out."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.taken = self.given = 0
        self._blocks = blocks
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.given == self.taken:
            block = next(self._blocks, b"")
            self._block = io.BytesIO(block)
            self.taken += len(block)
        count = self._block.readinto(buffer)
        self.given += count
        return count
