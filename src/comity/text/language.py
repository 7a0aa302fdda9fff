"""Naming a text's language, erring towards English."""

import gzip
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Container
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pycld2

from comity.text.words import WORD

# Each line is a language, a lead and the words that have it. recipe/languages.py builds it.
TABLE = Path(__file__).with_name("common-words.txt.gz")
NEUTRAL = "any"

# The languages told in each script, the likeliest first. On chat the detector guesses wildly at others.
_SCRIPTS = {
    script: codes.split()
    for script, codes in {
        "LATIN": "en ca cs da de es et fi fr hr hu id it lt lv ms nl no pl pt ro sk sl sq sr sv sw tl tr vi",
        "CYRILLIC": "ru uk bg sr be mk kk mn", "ARABIC": "ar fa ur", "CJK": "zh ja", "KANA": "ja",
        "HANGUL": "ko", "GREEK": "el", "HEBREW": "he", "THAI": "th", "DEVANAGARI": "hi mr ne",
        "BENGALI": "bn", "TAMIL": "ta", "TELUGU": "te", "KANNADA": "kn", "MALAYALAM": "ml", "GUJARATI": "gu",
        "GURMUKHI": "pa", "SINHALA": "si", "ARMENIAN": "hy", "GEORGIAN": "ka", "ETHIOPIC": "am",
        "KHMER": "km", "LAO": "lo", "MYANMAR": "my",
    }.items()
}  # fmt: skip
_NAMES = {code: name.title() for name, code in pycld2.LANGUAGES} | {"he": "Hebrew", "lo": "Lao"}
LANGUAGES = {code: _NAMES[code] for codes in _SCRIPTS.values() for code in codes}
# Languages that a few words cannot tell apart.
_CLOSE = [
    *map(str.split, ("es pt ca", "es it", "da no sv", "cs sk", "hr sr sl", "id ms", "fi et")),
    *(codes for script, codes in _SCRIPTS.items() if script != "LATIN"),
]

# A word's lead is how much commoner it is in a language than in English: 10 stands for ten times.
_TELLING, _SURE, _ENGLISH_WORD, _STRANGE_WORD = 10, 40, -20, -5
# Languages that are rare in chat need a greater lead, and so does Vietnamese, whose words look like names.
_HANDICAPS, _RARE = dict.fromkeys(("en", "es", "pt", "fr", "de", "tr", "pl", "ru"), 0) | {"vi": 30}, 6
_GRAMMAR = re.compile(
    r"the|this|that|is|are|was|were|you|your|he|she|it|they|what|how|why|when|where|who|have|has|can|will|"
    r"does|did|and|with|for|not|of|to|my"
)
_HINT = "es,pt,fr,de,ru"
_SAMPLE, _FEW_WORDS = 240, 8
# The detector refuses control characters and non-characters.
_NOT_TEXT = re.compile(r"[^\w\s'.,!?\u0300-\u1dff]|[\x00-\x1f\x85]")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ACCENTED = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")
_NOT_RUSSIAN_OR_ARABIC = re.compile(r"[\u0452-\u04ff\u0679-\u06d3]")
_DRAWING = re.compile(
    r"[a-z][\u0370-\u052f]|[\u0370-\u052f][a-z]|^[ノヽヾシツつづっーァ彡ミ]{2,3}$|^(.)[ωεд]\1$"
)
_BORROWED = re.compile(
    r"\b(?:adios amigos?|hasta la vista|que sera|c?est la vie|bon (?:appetit|voyage)|faux pas|mamma mia|"
    r"el paso|los angeles|mi casa|numero uno|no (?:bueno|problemo)|coup de grace|cinco de mayo|tour de|"
    r"mise en place|creme de la|gran turismo|del toro)\b"
)
# Links, mentions, emoji and emotes such as PogChamp belong to no language.
_NO_LANGUAGE = re.compile(r"(?<!\S)\S*?(?:[a-z][A-Z]|[@_/]|[a-z]\d|(?<!\S):)\S*")


class _Table(NamedTuple):
    leads: dict[str, dict[str, int]]
    neutral: Container[str]
    telling: set[str]


@cache
def _table() -> _Table:
    leads: dict[str, dict[str, int]] = {}
    telling = set()
    for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines():
        code, lead, *words = line.split()
        leads.setdefault(code, {}).update(dict.fromkeys(words, int(lead)))
        if int(lead) >= _TELLING:
            telling.update(words)
    neutral = leads.pop(NEUTRAL)
    return _Table(leads, neutral, telling)


def language(original: str, folded: str, english: Container[str]) -> str:
    """`"en"`, the ISO 639 code of another language, or `"und"` for another that cannot be named."""
    sample = _sample(folded)
    words = sample.lower().split()
    # The English vocabulary holds some foreign words too.
    doubt = 1 < len(words) <= _FEW_WORDS and not _table().telling.isdisjoint(words)
    if not doubt and original.isascii() and _mostly(english, words, 0.6):
        return "en"
    words = _words(sample, english)
    if script := _other_script(words):
        codes = _SCRIPTS.get(script, ["und"])
        enough = len(set(words)) >= _FEW_WORDS or _NOT_RUSSIAN_OR_ARABIC.search(sample)
        found = _detect(original, guess=True) if enough else []
        return next((code for code in found if code in codes), codes[0])
    words = list(filter(str.isascii, words))
    if code := _by_common_words(words, english):
        return code
    accented = bool(_ACCENTED.search(_sample(original)))
    if len(set(words)) < 3 - accented or _mostly(english, words, 0.7 if accented else 0.55):
        return "en"
    # Without accents or several unknown words, the detector must be sure.
    code = _detect(original, guess=accented or len({word for word in words if word not in english}) > 3)[0]
    return code if code in _SCRIPTS["LATIN"] else "en"


def wrong_language(
    original: str, folded: str, english: Container[str], allowed: Collection[str]
) -> str | None:
    """The text's language if it is surely none of the allowed ones, nor one that is close to them."""
    code = language(original, folded, english)
    if code in allowed or code == "und":
        return None
    near = {*allowed, *(other for group in _CLOSE if not set(group).isdisjoint(allowed) for other in group)}
    if code in near:
        return None
    words = _words(_sample(folded), english)
    if code != "en" and _other_script(words):
        return code
    words = _distinct(words)
    rivals = [_lead(words, other, english) for other in allowed if other in _table().leads]
    if code == "en":
        known = [word for word in words if word in english and word not in _table().telling]
        sure = len(known) >= max(3, 0.7 * len(words)) and any(map(_GRAMMAR.fullmatch, known))
        lead = 0
    elif code in _table().leads:
        lead = _lead(words, code, english)
        sure = lead >= _SURE and len(_table().telling.intersection(words)) > 1
    else:
        sure, lead = sum(word not in english for word in words) >= _FEW_WORDS, _SURE
    return code if sure and all(lead - rival >= _SURE / 2 for rival in rivals) else None


def _sample(text: str) -> str:
    """The text, or four stretches from all over a long one."""
    if len(text) <= _SAMPLE:
        return text
    return " ".join([text[at : at + _SAMPLE // 4] for at in range(0, len(text), len(text) // 4 + 1)])


def _words(folded: str, english: Container[str]) -> list[str]:
    """The words that have a language. An English word is not taken for an emote, whatever its capitals."""

    def keep(token: re.Match[str]) -> str:
        word = token[0].lower().strip(".,!?")
        return word if word in english and word not in _table().neutral else ""

    return _LETTERS.findall(_NO_LANGUAGE.sub(keep, folded).lower())


def _distinct(words: list[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word not in _table().neutral]


def _mostly(english: Container[str], words: list[str], share: float) -> bool:
    """Whether English words hold this share of the letters. Short words are English by chance too often."""
    return len("".join(filter(english.__contains__, words))) >= share * len("".join(words))


def _by_common_words(words: list[str], english: Container[str]) -> str | None:
    """The language whose common words leave no doubt."""
    table = _table()
    if len(table.telling.intersection(words)) < max(2, len(set(words)) / 5):
        return None
    words = _distinct(_BORROWED.sub("", " ".join(words)).split())
    code = max(table.leads, key=lambda code: _lead(words, code, english))
    own = [table.leads[code][word] for word in words if word in table.leads[code]]
    strangers = [word for word in words if word not in table.leads[code]]
    # Foreign text is judged more leniently, so a foreign word or two must not carry an insult along.
    needed = 3 + sum(word in english for word in strangers) if strangers else 2
    sure = len(own) >= needed and sum(lead >= _TELLING for lead in own) > 1
    return code if sure and _lead(words, code, english) >= _SURE else None


def _lead(words: list[str], code: str, english: Container[str]) -> int:
    """How much likelier the words are in a language than in English."""
    leads = _table().leads.get(code, {})
    total = sum(leads.get(word, _ENGLISH_WORD if word in english else _STRANGE_WORD) for word in words)
    return total - _HANDICAPS.get(code, _RARE)


def _detect(original: str, guess: bool) -> list[str]:
    text = _NOT_TEXT.sub(" ", _NO_LANGUAGE.sub("", _sample(original)))
    found = pycld2.detect(text, isPlainText=True, bestEffort=guess, hintLanguageHTTPHeaders=_HINT)[2]
    return [code.split("-")[0] for _, code, _, _ in found]


def _other_script(words: list[str]) -> str | None:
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


def english_part(folded: str, english: Container[str]) -> str:
    """The English in a foreign text: any Latin words amid another script, else runs beyond chance."""
    words = WORD.findall(folded.lower())
    other_script = sum(len(word) * (-1 if word.isascii() else 1) for word in words) > 0
    runs = (list(run) for known, run in groupby(words, english.__contains__) if known)
    return ". ".join(
        " ".join(run)
        for run in runs
        if other_script or len(run) > 2 or sum(len(word) > 2 for word in run) > 1
    )
