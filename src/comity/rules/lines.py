"""Where each key and list item of a TOML text stands. Parsers keep no lines."""

import re
import tomllib
from functools import lru_cache

Place = tuple[str | int, ...]

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_PART = rf"(?:[\w-]++|{_STRING})"
_KEY = rf"{_PART}(?:[ \t]*+\.[ \t]*+{_PART})*+"
# No setting lies this deep, and the time to read a key grows with the square of its depth.
_DEEPEST = 30
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+{_PART}[ \t]*+){{{_DEEPEST}}}")
_HEADER = re.compile(rf"\[(?P<array>\[)?[ \t]*(?P<key>{_KEY})[ \t]*\]+")
_TOKEN = re.compile(
    rf"(?P<blank>\s+|#.*)|(?P<key>{_KEY})[ \t]*="
    rf"""|"{{3}}(?:[^\\]|\\(?s:.))*?"{{3,5}}|'{{3}}(?s:.*?)'{{3,5}}|{_STRING}|[\w.:+-]+|."""
)


def line_too_deep(text: str) -> int | None:
    """The first line that has a key of too many parts to hand to the parser."""
    found = _LONG_KEY.search(text)
    return text.count("\n", 0, found.start()) + 1 if found else None


class Lines:
    """:param text: valid TOML."""

    def __init__(self, text: str) -> None:
        self._lines: dict[Place, int] = {(): 1}
        self._lengths: dict[Place, int] = {}
        self._table: Place = ()
        # The inline tables and lists that are open, and the place whose value comes next.
        self._open: list[Place] = []
        self._next: Place | None = None
        at, line = 0, 1
        while at < len(text):
            outside = not self._open and self._next is None
            token = (outside and _HEADER.match(text, at)) or _TOKEN.match(text, at)
            assert token
            place = self._enter(token) if token.re is _HEADER else self._read(token)
            for depth in range(min(len(place), _DEEPEST), 0, -1):
                self._lines.setdefault(place[:depth], line)
            at, line = token.end(), line + token[0].count("\n")

    def of(self, place: Place) -> int:
        """The line of a place or, if it is not there, of the nearest table or list round it."""
        return self._lines[place] if place in self._lines else self.of(place[:-1][:_DEEPEST])

    def _enter(self, header: re.Match[str]) -> Place:
        table: Place = ()
        for key in _path(header["key"]):
            table = (*table, self._lengths[table] - 1, key) if table in self._lengths else (*table, key)
        self._table = self._item(table) if header["array"] else table
        return self._table

    def _read(self, token: re.Match[str]) -> Place:
        if token["key"]:
            self._next = (*(self._open[-1] if self._open else self._table), *_path(token["key"]))
            return self._next
        if token["blank"]:
            return ()
        place, self._next = self._next or (), None
        if token[0] in "]}":
            self._open.pop()
            return ()
        if token[0] in "[{":
            self._open.append(place)
        if token[0] == "[" or (token[0] == "," and self._open[-1] in self._lengths):
            self._next = self._item(self._open[-1])
        return place

    def _item(self, array: Place) -> Place:
        self._lengths[array] = self._lengths.get(array, 0) + 1
        return (*array, self._lengths[array] - 1)


@lru_cache(maxsize=256)
def _path(key: str) -> Place:
    path, value = [], tomllib.loads(f"{key} = 0")
    while value:
        ((name, value),) = value.items()
        path.append(name)
    return tuple(path)
