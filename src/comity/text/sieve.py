"""Finding, at array speed, the texts of a batch in which `language` would find nothing foreign."""

import string
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from comity.text.batch import NON_ASCII, SEPARATOR, as_bytes, batches, translated
from comity.text.word_table import common_words

_LOWER, _UPPER_OR_DIGIT, _MARK, _COLON, _SPACE = range(1, 6)
_KINDS = bytes(
    _LOWER * (character in string.ascii_lowercase)
    + _UPPER_OR_DIGIT * (character in string.ascii_uppercase + string.digits)
    + _MARK * (character in "@#_/")
    + _COLON * (character == ":")
    + _SPACE * (character in SEPARATOR + string.whitespace)
    for character in map(chr, range(256))
)
_LETTERS = bytes(ord(c.lower() if c in string.ascii_letters else " ") for c in map(chr, range(256)))


def nothing_foreign(folded: Sequence[str], english: set[str], share: float) -> NDArray[np.bool_]:
    """Whether each text is ASCII, has one telling word at most, and has few words or mostly English ones.

    Every doubt is counted against the text.

    :param share: the share of the letters that English words must exceed.
    """
    return np.concatenate([np.empty(0, bool), *(_sift(batch, english, share) for batch in batches(folded))])


def _sift(folded: Sequence[str], english: set[str], share: float) -> NDArray[np.bool_]:
    raw = as_bytes(f" {SEPARATOR.join(folded)} ")
    characters, letters = np.frombuffer(raw, np.uint8), raw.translate(_LETTERS)
    in_word = np.frombuffer(letters, np.uint8) != ord(" ")
    starts, ends = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(-1, 2).T
    words = letters.decode().split()
    known = np.frombuffer(bytes(map(english.__contains__, words)), bool)
    telling = np.frombuffer(bytes(map(common_words().telling.__contains__, words)), bool)
    marked = _in_marked_token(translated(raw, _KINDS), starts)
    counted = (ends - starts > 1) & (known | ~marked)

    breaks = np.flatnonzero(characters == ord(SEPARATOR))
    texts = np.searchsorted(breaks, starts)[counted]

    def total(values: NDArray[np.generic]) -> NDArray[np.number]:
        return np.bincount(texts, values[counted], len(folded))

    mostly = total((ends - starts) * ~marked * (known - share)) > 0.01
    found = (total(telling) < 2) & (mostly | (total(counted) < 3))
    found[np.searchsorted(breaks, np.flatnonzero(characters == NON_ASCII))] = False
    return found


def _in_marked_token(kinds: NDArray[np.uint8], places: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether each place is in a link, mention, tag, emoji or emote."""
    before, here = kinds[:-1], kinds[1:]
    marks = (here == _MARK) | (before == _LOWER) & (here == _UPPER_OR_DIGIT)
    marks |= (before == _SPACE) & (here == _COLON)
    tokens = np.cumsum(kinds == _SPACE, dtype=np.int32)
    marked = np.zeros(tokens[-1] + 1, bool)
    marked[tokens[1:][marks]] = True
    return marked[tokens[places]]
