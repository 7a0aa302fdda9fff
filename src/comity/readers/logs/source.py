"""A log's bytes, which may be damaged in places."""

import codecs
from contextlib import suppress

from comity.errors import InputError
from comity.readers.source import Source


class LogSource(Source):
    awaited_lines = 20

    def _encoding(self, piece: bytes) -> str:
        """A crash leaves broken characters in a log. They must spoil their own line only."""
        text = piece.decode(errors="replace")
        mostly_whole = len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd")
        if not mostly_whole or piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            with suppress(InputError):
                return super()._encoding(piece)
        return "utf_8"
