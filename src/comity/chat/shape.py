"""What a message looks like, whatever it means. Emotes count for nothing but their number."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

from comity.text.characters import plain
from comity.text.words import WORD

_KNOWN_EMOTES = frozenset((Path(__file__).parent / "emotes.txt").read_text(encoding="utf-8").split())
# Most emotes are named as PogChamp and xqcL are. Discord and YouTube put theirs between colons.
_EMOTE = re.compile(
    r"[A-Z]{0,2}[a-z][a-z\d]{1,11}(?:[A-Z][a-z\d]*){1,3}[A-Z]{0,9}|<a?:\w+:\d+>|(?::[\w-]+:)+"
)
_NOT_PROSE = re.compile(r"(?<!\S)(?:@|https?://)\S*")
# Repeats are written out, since counted ones take twice as long to match.
_STRETCH = re.compile(r"(.)\1\1+")
_LOOP = re.compile(r"(?=\S{6})(\S{1,4}?)\1\1\1\1\1+")
_CAPITAL = re.compile("[A-ZÀ-ÖØ-ÞΑ-ΡΣ-ΩЁА-Я]")
# Box drawing, blocks, geometric shapes and braille; and rows of coloured squares.
_DRAWING = re.compile("[\u2500-\u25ff\u2801-\u28ff\u2b1b\u2b1c\U0001f7e5-\U0001f7eb]")
_STROKES = "|/\\_()<>=#*~^+[]{}`-"
_MENTION = re.compile(r"(?<!\w)@\w")
_SKELETON_CHARACTERS = 300
_LONGEST_REMEMBERED = 500


@dataclass(slots=True, eq=False)
class Shape:
    """Counts of characters, but for `mentions`, `words`, `emotes` and `commonest`. Messages share shapes.

    :param skeleton: the plain words, each once. Copies that differ in case, spacing or repeats share it.
    :param repeated: characters that only repeat something earlier in the message.
    :param commonest: how often the commonest word or emote occurs.
    :param stacked: combining marks that are piled on others or belong to no script.
    """

    skeleton: str
    mentions: int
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


class _Kinds(dict[int, str]):
    """A `str.translate` table: A for a capital, a for another letter, # for drawing, ! for another symbol."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalpha():
            kind = "A" if _CAPITAL.match(character) else "a"
        elif character.isalnum() or character.isspace() or character == "_":
            kind = " "
        else:
            kind = "#" if _DRAWING.match(character) else "!"
        self[code] = kind
        return kind


_KINDS = _Kinds()


def _measure(text: str, emotes: tuple[str, ...]) -> Shape:
    tokens = text.split()
    distinct = set(tokens)
    pictures = _pictures(distinct, emotes)
    words = list(filterfalse(pictures.__contains__, tokens)) if pictures else tokens
    prose, shown = " ".join(words) if pictures else text, len(tokens) - len(words)
    if "@" in prose or "://" in prose:
        prose = _NOT_PROSE.sub("", prose)
        words = prose.split()
    echoed, commonest = _echoes(tokens, pictures) if len(distinct) < len(tokens) else (0, 1)
    loops = [len(loop[0]) for loop in _LOOP.finditer(prose)] if _LOOP.search(prose) else None
    kinds, simple = prose.translate(_KINDS), text.isascii()
    capitals, drawn, punctuation = kinds.count("A"), kinds.count("#"), kinds.count("!")
    return Shape(
        _skeleton(text[: 4 * _SKELETON_CHARACTERS]),
        len(_MENTION.findall(text)) if "@" in text else 0,
        len(text),
        len(prose),
        len(words),
        shown,
        capitals + kinds.count("a"),
        capitals,
        drawn + punctuation,
        max(echoed, sum(loops)) if loops else echoed,
        commonest,
        max(loops) if loops else 0,
        drawn + _strokes(prose, punctuation) if len(prose) > 9 else 0,
        0 if simple else _stacked(text),
        0 if simple else len(text) - len(text.encode("ascii", "ignore")),
    )


_remembered = lru_cache(maxsize=20_000)(_measure)


def _pictures(tokens: set[str], emotes: tuple[str, ...]) -> set[str]:
    pictures = tokens & _KNOWN_EMOTES
    if emotes:
        pictures |= tokens.intersection(emotes)
    pictures.update(filter(_EMOTE.fullmatch, filterfalse(str.islower, tokens)))
    return pictures


def _echoes(tokens: list[str], pictures: set[str]) -> tuple[int, int]:
    """The characters of words that have come before, and how often the commonest word or emote occurs."""
    counts = Counter(tokens)
    echoed = [(len(token) + 1) * (n - 1) for token, n in counts.items() if n > 1 and token not in pictures]
    return sum(echoed), max(counts.values())


def _skeleton(text: str) -> str:
    lower = _STRETCH.sub(_twice, (text if text.isascii() else plain(text)).lower())
    words = WORD.findall(lower) or lower.split() or text.split()
    return " ".join(dict.fromkeys(words))[:_SKELETON_CHARACTERS]


def _twice(stretch: re.Match[str]) -> str:
    return stretch[0][:2]


def _strokes(prose: str, punctuation: int) -> int:
    """Ordinary punctuation draws only where there is more of it than of anything else."""
    half = (len(prose) - prose.count(" ")) / 2
    if punctuation + prose.count("_") <= half:
        return 0
    counts = list(filter(None, map(prose.count, _STROKES)))
    return sum(counts) if len(counts) > 2 and sum(counts) > half else 0


def _stacked(text: str) -> int:
    """Vietnamese, Thai and the like put up to three marks on a letter, and NFC joins most of them to it."""
    count = run = 0
    for character in unicodedata.normalize("NFC", text[:2000]):
        run = run + 1 if unicodedata.category(character) in ("Mn", "Me") else 0
        count += run > 3 or (run > 1 and "\u0300" <= character <= "\u036f")
    return count
