"""What counts as a word and as a sentence."""

import re
from collections.abc import Iterable

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
SENTENCE = re.compile(r"[^.!?\n。]+[.!?\n。]*")

Range = tuple[int, int]


def without(text: str, ranges: Iterable[Range]) -> str:
    """The text with the given character ranges cut out."""
    kept, position = [], 0
    for start, end in sorted(ranges):
        kept.append(text[position:start])
        position = max(position, end)
    return "".join(kept) + text[position:]
