"""The measures of repetition: of a message's shape, of its author's pace, and of copies by others."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from operator import truediv
from zlib import crc32

from comity.chat.setting import Setting
from comity.chat.shape import Shape
from comity.chat.tallies import refreshed
from comity.chat.verdict import Wave
from comity.chat.window import Line, Window
from comity.verdict import Cause

_DETAILS = {
    "repeats": "the same message {:.0f} times",
    "flood": "{:.0f} messages in a few seconds",
    "walls": "a wall of text",
    "capitals": "{:.0f} capital letters",
    "art": "text art",
    "zalgo": "piled-up accents (Zalgo)",
    "waves": "near-copies from {:.0f} accounts",
    "copies": "a new account's copy of another's message",
}
_FLOOD_SECONDS, _SHORT_REPEAT_SECONDS = 15, 30
# A message of this many words and characters is a statement. Anything less is a reaction, as GG is.
_STATEMENT_WORDS, _STATEMENT_CHARACTERS = 4, 20
_SENTENCE_WORDS, _SENTENCES_KEPT = 7, 300
_STRANGERS_IN_A_WAVE = 0.75


def strength(measures: Sequence[float], setting: Setting) -> tuple[float, list[Cause]]:
    """The score of repetition and its causes, from one measure for each of the setting's `limits`."""
    limits, threshold = setting.limits, setting.thresholds["repetition"]
    score = _score(max(map(truediv, measures, limits.values())))
    if score < threshold:
        return score, []
    return score, [
        Cause("repetition", "signal", name, _DETAILS[name].format(measure))
        for measure, (name, limit) in zip(measures, limits.items(), strict=True)
        if name in setting.rules.signals and _score(measure / limit) >= threshold
    ]


@lru_cache(maxsize=1024)
def _score(share: float) -> float:
    """It is a half when a measure is at its limit."""
    return round(share / (share + 1), 4)


def of_shape(shape: Shape) -> tuple[float, int, int, int]:
    """The measures of `walls`, `capitals`, `art` and `zalgo`."""
    # New text makes a wall at five times the length at which repeated text does.
    wall = shape.repeated if 5 * shape.repeated > shape.prose else shape.prose / 5
    return wall, shape.capitals if shape.capitals > 0.8 * shape.letters else 0, shape.drawing, shape.stacked


def is_statement(shape: Shape) -> bool:
    return shape.prose - shape.repeated >= _STATEMENT_CHARACTERS and (
        shape.words >= _STATEMENT_WORDS and shape.skeleton.count(" ") + 1 >= _STATEMENT_WORDS
    )


def of_author(line: Line, own: list[Line]) -> tuple[float, int]:
    """`repeats` and `flood`. A reaction may be repeated after half a minute, and emotes alone count half."""
    if len(own) == 1:
        return 1, 1
    copies, lately, repeats, flood = line.copies, line.time - _FLOOD_SECONDS, 0, 0
    earliest = -inf if is_statement(line.shape) else line.time - _SHORT_REPEAT_SECONDS
    for earlier in own:
        if earlier.copies is copies and earlier.time >= earliest:
            repeats += 1
        if earlier.time >= lately:
            flood += 1
    return repeats if line.shape.words else (repeats + 1) / 2, flood


def wave_of(line: Line, window: Window, accounts: float, channel: str) -> Wave | None:
    """The wave that a message starts or joins.

    Copies that break a rule make one. So does a plain statement from new accounts, and then all of their
    copies are in it. Chat's own memes are told from that by their emotes and capitals.
    """
    copies, shape = line.copies, line.shape
    if len(copies.authors) >= accounts:
        plain = is_statement(shape) and not shape.emotes and 2 * shape.capitals < shape.letters
        copies.raid |= plain and copies.strangers >= max(accounts, _STRANGERS_IN_A_WAVE * len(copies.authors))
        if not copies.wave and (copies.raid or (line.flagged and copies.flagged >= accounts)):
            earlier = (other for other in window.lines if other.copies is copies and other is not line)
            digest = crc32(f"{channel} {line.time} {copies.skeleton}".encode(errors="replace"))
            copies.wave = Wave(f"{digest:08x}", tuple(other.message for other in earlier if _in_wave(other)))
    return copies.wave if copies.wave and _in_wave(line) else None


def _in_wave(line: Line) -> bool:
    return line.flagged or (line.copies.raid and not line.roles)


class Originals:
    """Recent ordinary sentences, by digest, with their authors. Bots repost them to look real."""

    def __init__(self) -> None:
        self._authors: dict[int, str | None] = {}

    def is_stolen(self, line: Line) -> bool:
        shape = line.shape
        if shape.words < _SENTENCE_WORDS or shape.emotes or shape.repeated > shape.prose / 3:
            return False
        if 4 * (shape.capitals + shape.symbols) > shape.letters:
            return False
        key = crc32(line.copies.skeleton.encode(errors="replace"))
        author = refreshed(self._authors, key, line.author, _SENTENCES_KEPT)
        if author != line.author and not line.stranger:
            self._authors[key] = None  # regulars copy it, so it is a meme
        return line.stranger and author not in (None, line.author)
