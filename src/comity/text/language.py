"""Telling English from other languages, erring towards English on short text."""

import re
from collections.abc import Container
from itertools import groupby

import pycld2

from comity.text.words import WORD

# On chat slang the detector guesses wildly, mostly at small languages. Latin script must be one of these.
_LATIN = "ca cs da de es et fi fr hr hu id it lt lv ms nl no pl pt ro sk sl sq sr sv sw tl tr vi"
_HINT = "es,pt,fr,de"
_SAMPLE = 2000
# The detector refuses control characters and non-characters.
_NOT_TEXT = re.compile(r"[^\w\s'.,!?\u0300-\u1dff]|[\x00-\x1f\x85]")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


def language(original: str, folded: str, english: Container[str]) -> str:
    """`"en"`, the ISO 639 code of another language, or `"und"` for another that cannot be named."""
    words = _LETTERS.findall(folded[:_SAMPLE].lower())
    other_script = not folded.isascii() and _in_other_script(words)
    if not other_script:
        distinct = set(words)
        if len(distinct) < 3 or sum(word in english for word in distinct) > 0.6 * len(distinct):
            return "en"
    sample = _NOT_TEXT.sub(" ", original[:_SAMPLE])
    # Accents are evidence enough for a best guess; without them the detector must be sure.
    guess = other_script or not sample.isascii()
    found = pycld2.detect(sample, isPlainText=True, bestEffort=guess, hintLanguageHTTPHeaders=_HINT)[2]
    codes = [code.split("-")[0] for _, code, _, _ in found]
    if other_script:
        return next((code for code in codes if code not in ("en", "un", "xx")), "und")
    return codes[0] if codes[0] in _LATIN.split() else "en"


def english_part(folded: str, english: Container[str]) -> str:
    """What is English in a foreign text: its Latin words amid another script, else runs of three words."""
    words = WORD.findall(folded.lower())
    shortest = 1 if _in_other_script(words) else 3
    runs = (list(run) for known, run in groupby(words, lambda word: word in english) if known)
    return ". ".join(" ".join(run) for run in runs if len(run) >= shortest)


def _in_other_script(words: list[str]) -> bool:
    return sum(len(word) * (-1 if word.isascii() else 1) for word in words) > 0
