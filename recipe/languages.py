"""Build the table of each language's words and spelling. Run as `python -m recipe.languages DATA`."""

import gzip
from collections import Counter, defaultdict
from math import log10
from pathlib import Path

import typer
from anyascii import anyascii
from wordfreq import get_frequency_dict, top_n_list

from comity.model.folder import load
from comity.text.characters import plain
from comity.text.word_table import NEUTRAL, TABLE, triples
from comity.text.words import WORD
from recipe.sources import FOREIGN_CHANNELS, read_chat

# How many words each language gets. Russian is there as people type it in Latin letters.
_SIZES = dict.fromkeys(("es", "pt", "fr", "de", "tr", "pl", "ru"), 8000) | dict.fromkeys(
    ("it", "nl", "sv", "da", "no", "fi", "cs", "sk", "hu", "ro", "hr", "id", "tl", "vi", "ca"), 3500
)
_SIZES |= dict.fromkeys(("lt", "lv", "sl", "ms"), 2500)
# The languages that are told by their spelling. Russian is there in both scripts.
_SPELLED = ["en", *_SIZES, "uk", "bg", "mk", "sr", "ar", "fa", "ur"]
_SPELLED_WORDS, _RAREST_TRIPLE = 40_000, -4.6
# The share of words that people type without their accents.
_UNACCENTED = 0.1
# wordfreq has Serbian only in Latin letters.
_SERBIAN = str.maketrans("abcčćdđefghijklmnoprsštuvzž", "абцчћдђефгхијклмнопрсштувзж")
_WORDFREQ_CODES = {"no": "nb", "hr": "sh", "sr": "sh", "tl": "fil"}
# Frequencies are Zipf values: log10 of the uses in a billion words. English gets at least this for any word,
# and more for a short one, which is often a typo, a name or an abbreviation.
_RAREST = {2: 4.8, 3: 3.4}
_RAREST_LONG = 2.5
# What chat in any language uses, besides emotes.
_EVERYWHERE = """
    lol lmao lmfao rofl omg wtf xd xdd gg ggs wp ez gl hf glhf ggwp afk brb ok okay oh ah eh uh hm hmm wow
    ha haha hahaha he hehe hihi ho hoho huh yo hi hey bye nice bro chat stream rip pog poggers kappa kek kekw
    lul lulw omegalul pepega sadge uwu owo nya la na da ja ya ra ta ba pa ma ka di du do doo dun
    deja vu adios ciao voila bravo ole
"""


def build_table(data: Path) -> None:
    """Write, for each word, how many tenths of a Zipf unit commoner it is in a language than in English."""
    model = load()
    chat, emotes = _english_chat(data)
    english = _zipfs(get_frequency_dict("en"))
    # Abuse must count as English wherever else it is a word, because foreign text is judged more leniently.
    abusive = {term.term for term in model.lexicon.only("active")}
    neutral = (emotes.intersection(model.words) | set(_EVERYWHERE.split())) - abusive
    lines = [f"{NEUTRAL} 0 {' '.join(sorted(neutral))}"]
    for code, size in _SIZES.items():
        by_lead = defaultdict(list)
        for word, zipf in _commonest(code, size).items():
            # English channels hold foreign lines too, so their counts are marked down.
            rival = max(english.get(word, 0), chat.get(word, 0) - 0.6, _RAREST.get(len(word), _RAREST_LONG))
            if zipf - rival > -1 and word not in abusive:
                by_lead[2 * round(5 * (zipf - rival))].append(word)
        lines += _lines(code, by_lead)
    lines += ["", *(line for code in _SPELLED for line in _lines(code, _triples_by_weight(code)))]
    TABLE.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


def _lines(code: str, by_number: dict[int, list[str]]) -> list[str]:
    return [f"{code} {number} {' '.join(sorted(found))}" for number, found in sorted(by_number.items())]


def _triples_by_weight(code: str) -> dict[int, list[str]]:
    """Rare words count for more than their frequency, since spelling must tell those that are not listed."""
    source = _WORDFREQ_CODES.get(code, code)
    frequencies, counts, total = get_frequency_dict(source), Counter(), 0
    for word in filter(str.isalpha, top_n_list(source, _SPELLED_WORDS)):
        weight = frequencies[word] ** 0.5
        if code == "sr":
            word = word.translate(_SERBIAN).replace("лј", "љ").replace("нј", "њ")
        total += weight * len(word)
        typed = (_in_latin(word), 1) if code == "ru" else (plain(word), _UNACCENTED)
        for spelled, share in ((word, 1 - _UNACCENTED), typed):
            for triple in triples(spelled):
                counts[triple] += weight * share
    by_weight = defaultdict(list)
    for triple, count in counts.items():
        if (weight := 3 * round(10 * (log10(count / total) - _RAREST_TRIPLE) / 3)) > 0:
            by_weight[weight].append(triple)
    return by_weight


def _commonest(code: str, size: int) -> dict[str, float]:
    """A language's words, spelled as folding leaves them."""
    source = _WORDFREQ_CODES.get(code, code)
    frequencies, found = get_frequency_dict(source), defaultdict(float)
    for word in top_n_list(source, size):
        spelled = _in_latin(word) if code == "ru" else plain(word)
        if len(spelled) > 1 and spelled.isascii() and spelled.isalpha():
            found[spelled] += frequencies[word]
    return _zipfs(found)


def _in_latin(russian: str) -> str:
    return anyascii(russian).replace("'", "")


def _english_chat(data: Path) -> tuple[dict[str, float], set[str]]:
    """The frequencies of words in the English training channels, and their emotes, such as PogChamp."""
    rows = next(read_chat(data, None))
    counts, humped = Counter(), Counter()
    for text, source in zip(rows.texts, rows.source, strict=True):
        if source.removeprefix("chat:") not in FOREIGN_CHANNELS:
            words = {word for word in WORD.findall(plain(text)) if word.isascii() and word.isalpha()}
            counts.update(map(str.lower, words))
            humped.update(word.lower() for word in words if not (word[1:].islower() or word.isupper()))
    total = counts.total()
    emotes = {word for word, count in humped.items() if len(word) > 4 and count > max(30, counts[word] / 2)}
    return _zipfs({word: count / total for word, count in counts.items() if count > 3}), emotes


def _zipfs(frequencies: dict[str, float]) -> dict[str, float]:
    return {word: 9 + log10(frequency) for word, frequency in frequencies.items()}


if __name__ == "__main__":
    typer.run(build_table)
