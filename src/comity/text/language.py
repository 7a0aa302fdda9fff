"""Telling English from other languages, erring towards English on short text."""

import re
from collections.abc import Container
from itertools import groupby

import pycld2

from comity.text.words import WORD

# On chat slang the detector guesses wildly, mostly at small languages. Latin script must be one of these.
_LATIN = "ca cs da de es et fi fr hr hu id it lt lv ms nl no pl pt ro sk sl sq sr sv sw tl tr vi"
_HINT = "es,pt,fr,de,ru"
_SAMPLE = 240
# The detector refuses control characters and non-characters.
_NOT_TEXT = re.compile(r"[^\w\s'.,!?\u0300-\u1dff]|[\x00-\x1f\x85]")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ACCENTED = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")
# Links, mentions, emoji and emotes such as PogChamp belong to no language.
_NO_LANGUAGE = re.compile(r"(?<!\S)\S*?(?:[a-z][A-Z]|[@_/]|[a-z]\d|(?<!\S):)\S*")


def language(original: str, folded: str, english: Container[str]) -> str:
    """`"en"`, the ISO 639 code of another language, or `"und"` for another that cannot be named."""
    sample = _sample(folded)
    if original.isascii() and _mostly(english, sample.lower().split(), 0.6):
        return "en"
    words = _LETTERS.findall(_NO_LANGUAGE.sub("", sample).lower())
    other_script = _in_other_script(words)
    accented = bool(_ACCENTED.search(text := _sample(original)))
    if not other_script and (
        len(set(words)) < 3 - accented or _mostly(english, words, 0.7 if accented else 0.55)
    ):
        return "en"
    text = _NOT_TEXT.sub(" ", _NO_LANGUAGE.sub("", text))
    # Without accents or several unknown words, the detector must be sure.
    guess = other_script or accented or len({word for word in words if word not in english}) > 3
    found = pycld2.detect(text, isPlainText=True, bestEffort=guess, hintLanguageHTTPHeaders=_HINT)[2]
    codes = [code.split("-")[0] for _, code, _, _ in found]
    if other_script:
        return next((code for code in codes if code not in ("en", "un", "xx")), "und")
    return codes[0] if codes[0] in _LATIN.split() else "en"


def _sample(text: str) -> str:
    """The text, or four stretches from all over a long one."""
    if len(text) <= _SAMPLE:
        return text
    return " ".join([text[at : at + _SAMPLE // 4] for at in range(0, len(text), len(text) // 4 + 1)])


def _mostly(english: Container[str], words: list[str], share: float) -> bool:
    """Whether English words hold this share of the letters. Short words are English by chance too often."""
    return len("".join(filter(english.__contains__, words))) >= share * len("".join(words))


def english_part(folded: str, english: Container[str]) -> str:
    """The English in a foreign text: any Latin words amid another script, else runs beyond chance."""
    words = WORD.findall(folded.lower())
    other_script = _in_other_script(words)
    runs = (list(run) for known, run in groupby(words, english.__contains__) if known)
    return ". ".join(
        " ".join(run)
        for run in runs
        if other_script or len(run) > 2 or sum(len(word) > 2 for word in run) > 1
    )


def _in_other_script(words: list[str]) -> bool:
    return sum(len(word) * (-1 if word.isascii() else 1) for word in words) > 0
