"""What counts as a word and as a sentence."""

import re
from collections.abc import Iterable

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_EMOJI = r":(?<!\S:)[a-z\d\-]+:(?!\S)"  # as folding names them
WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]|{_EMOJI}")
SENTENCE = re.compile(r"[^.!?\n。]+[.!?\n。]*")
_CHANT = re.compile(r"(?<!\S)(\S++(?:\s++\S++){0,7}?)(?:\s++\1(?!\S)){2,}+")

Range = tuple[int, int]


def without(text: str, ranges: Iterable[Range], filler: str = "") -> str:
    """The text with the given character ranges cut out, or with `filler` in place of each character."""
    kept, position = [], 0
    for start, end in sorted(ranges):
        kept.append(text[position:start] + filler * (end - start))
        position = max(position, end)
    return "".join(kept) + text[position:]


def without_chants(text: str) -> str:
    """A phrase of up to eight words that is said again and again is said just twice."""
    return _CHANT.sub(r"\1 \1", text)
