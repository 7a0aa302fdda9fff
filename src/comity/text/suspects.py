"""Finding, at array speed, the few stretches of a text that could hold a disguised word."""

import re
import string
from collections.abc import Iterable

import numpy as np

from comity.text.batch import NON_ASCII, SEPARATOR, translated
from comity.text.words import Range

_LETTER, _STAND_IN, _JOINER, _SPACE, _APOSTROPHE, _FOREIGN = 1, 2, 4, 8, 16, 32
_KINDS = bytes(
    _LETTER * (character in string.ascii_letters)
    + _STAND_IN * (character in "0123456789@$*+")
    + _JOINER * (character in "!|#%_~`^.-<[")
    + _SPACE * (character in SEPARATOR + string.whitespace)
    + _APOSTROPHE * (character == "'")
    + _FOREIGN * (ord(character) == NON_ASCII)
    for character in map(chr, range(256))
)
# NumPy's calls cost more than reading a short text, so one with none of these signs is passed over.
_SHORT = 200
_LONE = rb"(?<![a-z'])[a-z](?![a-z'])"
_MAYBE = re.compile(
    rb"[0-9@$*+\x80]|[a-z][!|#%%_~`^.<\[-]\S|([a-z])\1\1|(?-i:[A-Z]l[A-Z])| :|%b.{1,5}%b" % (_LONE, _LONE),
    re.IGNORECASE | re.DOTALL,
)


def suspects(raw: bytes) -> Iterable[Range]:
    """Ranges of `as_bytes(text)` for the decoder to read, bounded by white space and within one text."""
    return _search(raw) if len(raw) > _SHORT or _MAYBE.search(raw) else ()


def _search(raw: bytes) -> Iterable[Range]:
    raw = b"   " + raw + b"   "
    characters, kinds = np.frombuffer(raw, np.uint8), translated(raw, _KINDS)
    codes = characters | 32  # letters in one case
    before, here, after, later = kinds[:-3], kinds[1:-2], kinds[2:-1], kinds[3:]
    letter = here == _LETTER

    odd = letter & ((before | after) & _STAND_IN != 0)
    odd |= letter & (after == _JOINER) & (later & (_LETTER | _JOINER) != 0) & (characters[3:] != ord("."))
    odd |= letter & (after == _JOINER) & (characters[3:] == ord("/"))
    odd |= letter & (codes[1:-2] == codes[2:-1]) & (codes[1:-2] == codes[3:])
    odd |= (
        (characters[2:-1] == ord("l"))
        & letter
        & (characters[1:-2] < ord("a"))
        & (later == _LETTER)
        & (characters[3:] < ord("a"))
    )
    odd |= (here == _FOREIGN) & (before != _FOREIGN)
    starts = np.flatnonzero(odd) + 1
    ends = starts

    # Three lone characters close together may be a spaced word.
    symbol = _LETTER | _STAND_IN | _FOREIGN
    lone = np.flatnonzero((here & symbol != 0) & ((before | after) & (symbol | _APOSTROPHE) == 0)) + 1
    if len(lone) > 2 and (close := lone[2:] - lone[:-2] <= 8).any():
        starts, ends = np.append(starts, lone[:-2][close]), np.append(ends, lone[2:][close])
    # So may the letters on both sides of an emoji, whose name has a colon at each end.
    if b": " in raw and b" :" in raw:
        colons = np.flatnonzero(characters == ord(":"))
        opens = colons[(kinds[colons - 1] == _SPACE) & (kinds[colons - 2] == _LETTER)]
        closes = np.append(
            colons[(kinds[colons + 1] == _SPACE) & (kinds[colons + 2] == _LETTER)], 2 * len(raw) + 99
        )
        closes = closes[np.searchsorted(closes, opens, "right")]
        near = closes - opens < 80
        starts, ends = np.append(starts, opens[near] - 2), np.append(ends, closes[near] + 2)
    breaks = np.flatnonzero(characters == ord(SEPARATOR))
    in_one_text = np.searchsorted(breaks, starts) == np.searchsorted(breaks, ends)
    starts, ends = starts[in_one_text], ends[in_one_text]
    if not len(starts):
        return []

    order = np.argsort(starts, kind="stable")
    spaces = np.flatnonzero(kinds == _SPACE)
    starts = spaces[np.searchsorted(spaces, starts[order]) - 1] + 1
    ends = np.maximum.accumulate(spaces[np.searchsorted(spaces, ends[order])])
    apart = starts[1:] > ends[:-1]
    starts, ends = starts[np.append(True, apart)], ends[np.append(apart, True)]
    return zip((starts - 3).tolist(), (ends - 3).tolist(), strict=True)
