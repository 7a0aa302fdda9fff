"""Folding that needs no vocabulary: each character on its own."""

import re
import unicodedata
from functools import cache

from anyascii import anyascii

# Runs of anything but printable ASCII and white space.
UNUSUAL = re.compile(r"[^\t-\r -~]+")

# Letters and symbols that draw nothing.
_FILLERS = "\u115f\u1160\u3164\uffa0\u2800"
_SKIN_TONES = range(0x1F3FB, 0x1F400)


class _Plain(dict[int, str]):
    """A `str.translate` table that fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = plain = _plain(chr(code))
        return plain


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "Z":
        return " "
    if category[0] == "M" or category in ("Cf", "Cc", "Cs", "Co"):
        return ""
    if character in _FILLERS or ord(character) in _SKIN_TONES:
        return ""
    if category[0] == "L":
        base = unicodedata.normalize("NFKC", character)[0]
        if not unicodedata.name(base, "").startswith(("LATIN", "MODIFIER")):
            # Another script stays as it is, in lower case. Whether it poses as English depends on the word.
            return base.lower()[0].replace("ς", "σ")
    spelled = anyascii(character)
    if len(spelled) > 2 and spelled[0] == spelled[-1] == ":":
        return f" {spelled.replace('_', '-')} "
    if category == "So" and not re.search("LETTER|LATIN", unicodedata.name(character, "")):
        return " "
    return spelled.strip("()") or spelled


PLAIN = _Plain()


def plain(text: str) -> str:
    """Drop invisible characters and accents, unstyle letters and name emoji. Other scripts stay."""
    return UNUSUAL.sub(lambda run: run[0].translate(PLAIN), text)


@cache
def look_alike(character: str) -> str:
    """The ASCII letters that a letter of another script can pass for, in either case."""
    from confusable_homoglyphs.confusables import confusables_data  # slow to load and seldom needed

    found = ""
    for form in (character, character.upper()):
        for twin in confusables_data.get(form, ()):
            letter = plain(twin["c"]).lower()
            if len(letter) == 1 and "a" <= letter <= "z" and letter not in found:
                found += letter
    return found
