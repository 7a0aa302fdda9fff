"""Telling a text's script, and the languages that are written in each."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

# The languages told in each script, the likeliest first.
_WRITTEN_IN = {
    "LATIN": (
        "en English ca Catalan cs Czech da Danish de German es Spanish et Estonian fi Finnish fr French "
        "hr Croatian hu Hungarian id Indonesian it Italian lt Lithuanian lv Latvian ms Malay nl Dutch "
        "no Norwegian pl Polish pt Portuguese ro Romanian sk Slovak sl Slovenian sq Albanian sr Serbian "
        "sv Swedish sw Swahili tl Tagalog tr Turkish vi Vietnamese"
    ),
    "CYRILLIC": "ru Russian uk Ukrainian bg Bulgarian sr Serbian be Belarusian mk Macedonian kk Kazakh "
    "mn Mongolian",
    "ARABIC": "ar Arabic fa Persian ur Urdu", "CJK": "zh Chinese ja Japanese", "KANA": "ja Japanese",
    "HANGUL": "ko Korean", "GREEK": "el Greek", "HEBREW": "he Hebrew", "THAI": "th Thai",
    "DEVANAGARI": "hi Hindi mr Marathi ne Nepali", "BENGALI": "bn Bengali", "TAMIL": "ta Tamil",
    "TELUGU": "te Telugu", "KANNADA": "kn Kannada", "MALAYALAM": "ml Malayalam", "GUJARATI": "gu Gujarati",
    "GURMUKHI": "pa Punjabi", "SINHALA": "si Sinhalese", "ARMENIAN": "hy Armenian", "GEORGIAN": "ka Georgian",
    "ETHIOPIC": "am Amharic", "KHMER": "km Khmer", "LAO": "lo Lao", "MYANMAR": "my Burmese",
}  # fmt: skip
SCRIPTS = {script: named.split()[::2] for script, named in _WRITTEN_IN.items()}
NAMES: dict[str, str] = dict(re.findall(r"(\w+) (\w+)", " ".join(_WRITTEN_IN.values())))

_DRAWING = re.compile(
    r"[a-z][\u0370-\u052f]|[\u0370-\u052f][a-z]|^[ノヽヾシツつづっーァ彡ミ]{2,3}$|^(.)[ωεд]\1$"
)


def other_script(words: list[str]) -> str | None:
    """The script of the words, if most of their letters are not Latin."""
    if all(map(str.isascii, words)):
        return None
    letters: Counter[str] = Counter()
    for word in words:
        scripts = set() if word.isascii() else set(map(_script, word)) - {"LATIN"}
        if "KANA" in scripts:
            scripts.discard("CJK")
        # Faces and fancy lettering mix scripts, repeat one letter or use loose strokes.
        if len(scripts) == 1 and len(set(word)) > 1 and not _DRAWING.search(word):
            letters[scripts.pop()] += len(word)
    if letters["KANA"]:
        letters["KANA"] += letters.pop("CJK", 0)
    latin = sum(len(word) for word in words if word.isascii())
    return letters.most_common(1)[0][0] if letters.total() > latin else None


@lru_cache(maxsize=4096)
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "?").split()[0]
    return "KANA" if name.startswith(("HIRAGANA", "KATAKANA")) else name.replace("IDEOGRAPHIC", "CJK")
