"""Naming a text's language, erring towards English."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse, groupby, repeat
from string import ascii_lowercase

import numpy as np

from comity.text.characters import plain
from comity.text.scripts import NAMES, SCRIPTS, other_script
from comity.text.sieve import nothing_foreign
from comity.text.word_table import TELLING, common_words, spelling
from comity.text.words import WORD

LANGUAGES = NAMES
# Languages that a few words cannot tell apart.
_CLOSE = [
    *map(str.split, ("es pt ca", "es it", "da no sv", "cs sk", "hr sr sl", "id ms", "fi et")),
    *(codes for script, codes in SCRIPTS.items() if script != "LATIN"),
]

# These are leads over English, as in the word table.
_SURE, _ENGLISH_WORD, _STRANGE_WORD = 40, -20, -5
# Languages that are rare in chat need a greater lead, and so does Vietnamese, whose words look like names.
# Malay shares most of its words with the commoner Indonesian.
_HANDICAPS = dict.fromkeys(("en", "es", "pt", "fr", "de", "tr", "pl", "ru"), 0) | {"vi": 30, "ms": 24}
_RARE = 6
_GRAMMAR = set(
    WORD.findall(
        "the this that is are was were you your he she it they what how why when where who have has can will "
        "does did and with for not of to my"
    )
)
_SAMPLE, _FEW_WORDS, _LONGEST_WORD = 240, 8, 15
# The share of the letters in English words from which spelling is not looked at.
_MOSTLY, _MOSTLY_IF_ACCENTED = 0.55, 0.7
# The sieve pays from this many texts, and for those of up to this many characters.
_WORTH_SIEVING, _SIEVED = 50, 100
# Spelling shortlists this many languages, and this many unknown words can make a text foreign.
_LIKELY, _MANY = 4, 5
# The leads that name a language by spelling, and the head start of a script's likeliest language.
_ENOUGH, _ENOUGH_IF_ACCENTED, _USUAL = 32, 12, 50
# How well a language's triples fit, for each letter: its own text, a similar one, and any but mashed keys.
_NATIVE, _ALIKE, _PRONOUNCEABLE = 13, 11, 5
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ACCENTED = re.compile(r"[\u00c0-\u024f\u1e00-\u1eff]")
_NOT_RUSSIAN_OR_ARABIC = re.compile(r"[\u0452-\u04ff\u0679-\u06d3]")
# What gives away the languages that the table lacks, where they share a script with a commoner one.
_MARKS = {
    "be": re.compile(r"ў|^(?!.*[иәғқңөұү])(?=.*і).*[ыэ]", re.DOTALL),
    "kk": re.compile(r"[әғқңұ]|^(?=.*і).*[ыөү]", re.DOTALL),
    "mn": re.compile(r"[өү]|\w(?:ууд|ийн|гээ|лээ|сэн)\b"),
    "mr": re.compile(r"ळ|आहे|आणि|च्या|साठी"),
    "ne": re.compile(r"(?<![ुू्])छ(?:न्|ैन|ु)?(?![\u0900-\u0963])|[र्न]्छ|गर्न|हरू|ुहोस्"),
}
_LAUGHTER = re.compile(r"(..?)\1\1\1")
_BORROWED = re.compile(
    r"\b(?:adios amigos?|hasta la vista|que sera|c?est la vie|bon (?:appetit|voyage)|faux pas|mamma mia|"
    r"el paso|los angeles|mi casa|numero uno|no (?:bueno|problemo)|coup de grace|cinco de mayo|tour de|"
    r"mise en place|creme de la|gran turismo|del toro)\b"
)
# Links, mentions, tags, emoji and emotes such as PogChamp belong to no language.
_NO_LANGUAGE = re.compile(r"(?<!\S)(?::|\S*?(?:[a-z][A-Z\d]|[@#_/]))\S*")
_MARK = re.compile(r"[A-Z\d@#_/:](?:(?<![A-Z\d])|(?<=[a-z].))")  # a cheap sign of one


def language(original: str, folded: str, english: set[str]) -> str:
    """`"en"`, the ISO 639 code of another language, or `"und"` for another that cannot be named."""
    sample = _sample(folded)
    accented = not original.isascii() and bool(_ACCENTED.search(_sample(original)))
    if not accented and sample.isascii() and (sample.isalpha() or _plainly_english(sample.lower(), english)):
        return "en"
    words = _words(sample, english)
    if not sample.isascii():
        if script := other_script(words):
            return _in_script(script, words, original)
        words = list(filter(str.isascii, words))
    if code := _by_common_words(words, english):
        return code
    if len(set(words)) < 3 - accented or _mostly(
        english, words, _MOSTLY_IF_ACCENTED if accented else _MOSTLY
    ):
        return "en"
    return _by_spelling(words, original, english)


def language_of_each(originals: Sequence[str], folded: Sequence[str], english: set[str]) -> list[str]:
    if len(originals) < _WORTH_SIEVING:
        return list(map(language, originals, folded, repeat(english)))
    rows = [row for row, text in enumerate(folded) if len(text) <= _SIEVED and originals[row].isascii()]
    settled = np.zeros(len(originals), bool)
    settled[rows] = nothing_foreign([folded[row] for row in rows], english, _MOSTLY)
    codes = ["en"] * len(originals)
    for row in np.flatnonzero(~settled).tolist():
        codes[row] = language(originals[row], folded[row], english)
    return codes


def wrong_language(original: str, folded: str, english: set[str], allowed: Collection[str]) -> str | None:
    """The text's language if it is surely none of the allowed ones, nor one that is close to them."""
    code = language(original, folded, english)
    if code in allowed or (code == "und" and not set(allowed) <= {"en", *common_words().leads}):
        return None
    near = {*allowed, *(other for group in _CLOSE if not set(group).isdisjoint(allowed) for other in group)}
    if code in near:
        return None
    words = _words(_sample(folded), english)
    if code != "en" and other_script(words):
        return code if code != "und" else None
    words = _distinct(words)
    rivals = [_lead(words, other, english) for other in allowed if other in common_words().leads]
    if code == "en":
        known = [word for word in words if word in english and word not in common_words().telling]
        sure = len(known) >= max(3, 0.7 * len(words)) and not _GRAMMAR.isdisjoint(known)
        lead = 0
    elif code in common_words().leads:
        lead = _lead(words, code, english)
        sure = lead >= _SURE and len(common_words().telling.intersection(words)) > 1
    else:
        sure, lead = sum(word not in english for word in words) >= _FEW_WORDS, _SURE
    return code if sure and all(lead - rival >= _SURE / 2 for rival in rivals) else None


def _plainly_english(lower: str, english: set[str]) -> bool:
    """A quick way out for most texts: they are mostly English, or too short to be anything else."""
    words = lower.split()
    # The English vocabulary holds some foreign words too.
    doubt = 1 < len(words) <= _FEW_WORDS and not common_words().telling.isdisjoint(words)
    if not doubt and (english.issuperset(words) or _mostly(english, words, 0.6)):
        return True
    return len(words) < 3 and _too_short(set(_LETTERS.findall(lower)))


def _sample(text: str) -> str:
    """The text, or four stretches from all over a long one."""
    if len(text) <= _SAMPLE:
        return text
    return " ".join([text[at : at + _SAMPLE // 4] for at in range(0, len(text), len(text) // 4 + 1)])


def _words(folded: str, english: set[str]) -> list[str]:
    """The words that have a language. An English word is not taken for an emote, whatever its capitals."""

    def keep(token: re.Match[str]) -> str:
        word = token[0].lower().strip(".,!?")
        return word if word in english and word.isalpha() and word not in common_words().neutral else ""

    return _LETTERS.findall((_NO_LANGUAGE.sub(keep, folded) if _MARK.search(folded) else folded).lower())


def _distinct(words: list[str]) -> list[str]:
    return list(filterfalse(common_words().neutral.__contains__, dict.fromkeys(words)))


def _mostly(english: set[str], words: list[str], share: float) -> bool:
    """Whether English words hold this share of the letters. Short words are English by chance too often."""
    return len("".join(filter(english.__contains__, words))) >= share * len("".join(words))


def _too_short(words: set[str]) -> bool:
    return len(words) < 2 or (len(words) == 2 and not words <= common_words().telling)


def _by_common_words(words: list[str], english: set[str]) -> str | None:
    """The language whose common words leave no doubt."""
    table = common_words()
    if (telling := len(table.telling.intersection(words))) < 2 or telling < len(set(words)) / 5:
        return None
    words = _distinct(_BORROWED.sub("", " ".join(words)).split())
    listing = [code for code, leads in table.leads.items() if len(leads.keys() & words) > 1]
    if not (code := max(listing, key=lambda code: _lead(words, code, english), default=None)):
        return None
    own = [table.leads[code][word] for word in words if word in table.leads[code]]
    strangers = [word for word in words if word not in table.leads[code]]
    # Foreign text is judged more leniently, so a foreign word or two must not carry an insult along.
    needed = 3 + sum(word in english for word in strangers) if strangers else 2
    sure = len(own) >= needed and sum(lead >= TELLING for lead in own) > 1
    return code if sure and _lead(words, code, english) >= _SURE else None


def _lead(words: list[str], code: str, english: set[str]) -> int:
    """How much likelier the words are in a language than in English."""
    leads = common_words().leads.get(code, {})
    total = sum([leads.get(word, _ENGLISH_WORD if word in english else _STRANGE_WORD) for word in words])
    return total - _HANDICAPS.get(code, _RARE)


def _in_script(script: str, words: list[str], original: str) -> str:
    """The script's likeliest language, unless there is enough to show another."""
    codes, sample = SCRIPTS.get(script, ["und"]), _sample(original).lower()
    if marked := next((code for code in codes if code in _MARKS and _MARKS[code].search(sample)), None):
        return marked
    if len(set(words)) < _FEW_WORDS and not _NOT_RUSSIAN_OR_ARABIC.search(sample):
        return codes[0]
    fits = spelling(word for word in _LETTERS.findall(sample) if not word.isascii())
    return max(codes, key=lambda code: fits.get(code, 0) + _USUAL * (code == codes[0]))


def _by_spelling(words: list[str], original: str, english: set[str]) -> str:
    """The language of words that are mostly not English, from their spelling and any common ones."""
    words = _distinct(_BORROWED.sub("", " ".join(filterfalse(_LAUGHTER.search, words))).split())
    if (grammar := len(_GRAMMAR.intersection(words))) > 2:
        return "en"
    written = "" if original.isascii() else unicodedata.normalize("NFC", _sample(original)).lower()
    accented = {plain(word): word for word in _LETTERS.findall(written) if _ACCENTED.search(word)}
    fits = spelling([accented.get(word, word) for word in words])
    likely = sorted(common_words().leads, key=fits.__getitem__)[-_LIKELY:]
    if fits[likely[-1]] < 0.8 * fits["en"]:
        return "en"
    leads = {code: _lead(words, code, english) for code in likely}
    # Each letter is in three triples.
    evidence, code = max((leads[code] + (fits[code] - fits["en"]) / 3, code) for code in likely)
    fit = fits[code] / max(len("".join(words)), 1)
    named = evidence >= (_ENOUGH_IF_ACCENTED if accented else _ENOUGH) and (fit >= _ALIKE or leads[code] > 0)
    unknown = [word for word in words if len(word) > 2 and word not in english]
    many = len(unknown) >= _MANY and grammar < 2 and not _mostly(english, words, 0.3)
    if not named and not (many and fit >= _PRONOUNCEABLE):
        return "en"
    # Foreign text is judged more leniently, so typing badly must not make a text foreign.
    if not accented and leads[code] < _ENOUGH and _misspelt(unknown, english):
        return "en"
    return code if named and (fit >= _NATIVE or leads[code] > 0 or not many) else "und"


def _misspelt(words: list[str], english: set[str]) -> bool:
    """Whether most of the letters are in words that are one slip away from English ones."""
    short = (word for word in words if len(word) < _LONGEST_WORD)
    slips = {word for word in short if any(map(english.__contains__, _corrections(word)))}
    return bool(words) and _mostly(slips, words, 0.6)


def _corrections(word: str) -> Iterator[str]:
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield from (before + after[1:], before + after[1:2] + after[:1] + after[2:])
        for letter in ascii_lowercase:
            yield from (before + letter + after, before + letter + after[1:])


def english_part(folded: str, english: set[str]) -> str:
    """The English in a foreign text: any Latin words amid another script, else runs beyond chance."""
    words = WORD.findall(folded.lower())
    not_latin = sum(len(word) * (-1 if word.isascii() else 1) for word in words) > 0
    runs = (list(run) for known, run in groupby(words, english.__contains__) if known)
    return ". ".join(
        " ".join(run) for run in runs if not_latin or len(run) > 2 or sum(len(word) > 2 for word in run) > 1
    )
