"""The arrays in a JSON document, an element at a time.

The standard decoder does the parsing, so that long integers, NaN and lone surrogates read as they do in
JSON Lines, and an error has a line number. ijson refuses or alters all three.
"""

import json
import re
from collections.abc import Container, Iterator
from typing import Any

from comity.errors import InputError
from comity.readers.source import MAX_ROW_CHARACTERS, Source

DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"\S")


def cause(error: ValueError | RecursionError) -> str:
    """Why the decoder gave up, in a few words."""
    if isinstance(error, json.JSONDecodeError):
        return error.msg.removesuffix(" at").removesuffix(" starting")
    return "Nested too deeply" if isinstance(error, RecursionError) else "A number is too long"


class Document:
    """A cursor that keeps only the unread part of the current block."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._pieces = source.pieces()
        self._text = ""
        self._at = 0
        self._lines_dropped = 0

    def elements(self) -> Iterator[tuple[str, Any]]:
        """Each element of the top array, or of the top object's arrays, with that array's key."""
        return ((key, value) for key, in_array, value in self.parts() if in_array)

    def parts(self, last: Container[str] = ()) -> Iterator[tuple[str, bool, Any]]:
        """The elements and the top object's other values, each after its key and whether it is an element.

        :param last: keys at which to stop reading.
        """
        if self._peek() == "{":
            for _ in self._members("{", "}"):
                key = str(self._value())
                self._take(":")
                if key in last:
                    return
                if self._peek() == "[":
                    yield from ((key, True, self._value()) for _ in self._members("[", "]"))
                else:
                    yield key, False, self._value()
        else:
            yield from (("", True, self._value()) for _ in self._members("[", "]"))
        if self._peek():
            raise self._invalid("More follows the end of the document", self._at)

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Pause before each member, for the caller to read it."""
        self._take(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                if len(self._text) - self._at > MAX_ROW_CHARACTERS:
                    limit = f"{cause(error)}, or a row is over {MAX_ROW_CHARACTERS:,} characters"
                    raise self._invalid(limit, getattr(error, "pos", self._at)) from None
                if not self._read_more():
                    raise self._invalid(cause(error), getattr(error, "pos", self._at)) from None
            else:
                return value

    def _take(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            raise self._invalid(f"Expecting {mark!r}" if found else "The file is cut short", self._at)
        self._at += 1

    def _peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _read_more(self) -> bool:
        piece = next(self._pieces, None)
        if piece is not None:
            self._lines_dropped += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + piece, 0
        return piece is not None

    def _invalid(self, why: str, position: int) -> InputError:
        line = self._lines_dropped + self._text.count("\n", 0, position) + 1
        return InputError(f"{self._name} is not valid JSON at line {line:,}: {why}.")
