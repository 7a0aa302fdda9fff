"""What a message looks like, whatever it means. Emotes count for nothing but their number."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from comity.text.characters import plain
from comity.text.words import WORD

_KNOWN_EMOTES = frozenset((Path(__file__).parent / "emotes.txt").read_text(encoding="utf-8").split())
# Most emotes are named as PogChamp and xqcL are. Discord and YouTube put theirs between colons.
_EMOTE = re.compile(
    r"[A-Z]{0,2}[a-z][a-z\d]{1,11}(?:[A-Z][a-z\d]*){1,3}[A-Z]{0,9}|<a?:\w+:\d+>|(?::[\w-]+:)+"
)
_NOT_PROSE = re.compile(r"(?<!\S)(?:@|https?://)\S*")
_NOT_CAPITAL = re.compile(r"[^A-ZÀ-ÖØ-ÞΑ-ΩЁА-Я]+")
_NOT_SYMBOL = re.compile(r"[\w\s]+")
_STRETCH = re.compile(r"(.)\1{2,}")
_LOOP = re.compile(r"(\S{1,4}?)\1{5,}")
# Box drawing, blocks, geometric shapes and braille; and rows of coloured squares.
_DRAWING = re.compile("[\u2500-\u25ff\u2801-\u28ff\u2b1b\u2b1c\U0001f7e5-\U0001f7eb]")
_ASCII_DRAWING = re.compile(r"[|/\\_()<>=#*~^+\[\]{}`-]")
_MENTION = re.compile(r"(?<!\w)@(\w+)")
_SKELETON_CHARACTERS = 300
_LONGEST_REMEMBERED = 500


class Shape(NamedTuple):
    """Counts of characters, but for `words`, `emotes` and `commonest`.

    :param skeleton: the plain words, each once. Copies that differ in case, spacing or repeats share it.
    :param repeated: characters that only repeat something earlier in the message.
    :param commonest: how often the commonest word or emote occurs.
    :param stacked: combining marks that are piled on others or belong to no script.
    """

    skeleton: str
    mentions: tuple[str, ...]
    length: int
    prose: int
    words: int
    emotes: int
    letters: int
    capitals: int
    symbols: int
    repeated: int
    commonest: int
    stretch: int
    drawing: int
    stacked: int
    unusual: int


def shape_of(text: str, emotes: tuple[str, ...] = ()) -> Shape:
    """:param emotes: further words that are emotes here."""
    return (_remembered if len(text) <= _LONGEST_REMEMBERED else _measure)(text, emotes)


def _measure(text: str, emotes: tuple[str, ...]) -> Shape:
    tokens = text.split()
    pictures = {
        token
        for token in set(tokens)
        if token in _KNOWN_EMOTES or token in emotes or (not token.islower() and _EMOTE.fullmatch(token))
    }
    prose = " ".join([token for token in tokens if token not in pictures]) if pictures else text
    if "@" in prose or "://" in prose:
        prose = _NOT_PROSE.sub("", prose)
    words, counts = prose.split(), Counter(tokens) if len(tokens) != len(set(tokens)) else None
    echoed = (
        sum((len(token) + 1) * (n - 1) for token, n in counts.items() if token not in pictures)
        if counts
        else 0
    )
    loops = [len(loop[0]) for loop in _LOOP.finditer(prose)] if len(prose) > 5 else []
    simple = text.isascii()
    return Shape(
        _skeleton(text[: 4 * _SKELETON_CHARACTERS]),
        tuple(_MENTION.findall(text.lower())) if "@" in text else (),
        len(text),
        len(prose),
        len(words),
        sum(token in pictures for token in tokens) if pictures else 0,
        sum(map(str.isalpha, prose)),
        0 if prose.islower() else len(_NOT_CAPITAL.sub("", prose)),
        len(_NOT_SYMBOL.sub("", prose)),
        max(echoed, sum(loops)),
        max(counts.values()) if counts else 1,
        max(loops, default=0),
        _drawing(prose) if len(prose) > 9 else 0,
        0 if simple else _stacked(text),
        0 if simple else len(text) - len(text.encode("ascii", "ignore")),
    )


_remembered = lru_cache(maxsize=20_000)(_measure)


def _skeleton(text: str) -> str:
    lower = _STRETCH.sub(r"\1\1", (text if text.isascii() else plain(text)).lower())
    return " ".join(dict.fromkeys(WORD.findall(lower) or lower.split() or text.split()))[
        :_SKELETON_CHARACTERS
    ]


def _drawing(prose: str) -> int:
    """Ordinary punctuation draws only where there is more of it than of anything else."""
    strokes = _ASCII_DRAWING.findall(prose)
    drawn = len(set(strokes)) > 2 and 2 * len(strokes) > len(prose) - prose.count(" ")
    return len(_DRAWING.findall(prose)) + len(strokes) * drawn


def _stacked(text: str) -> int:
    """Vietnamese, Thai and the like put up to three marks on a letter, and NFC joins most of them to it."""
    count = run = 0
    for character in unicodedata.normalize("NFC", text[:2000]):
        run = run + 1 if unicodedata.category(character) in ("Mn", "Me") else 0
        count += run > 3 or (run > 1 and "\u0300" <= character <= "\u036f")
    return count
