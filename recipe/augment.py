"""More texts from the ones we have. All of it is seeded, so each step can rebuild the same texts."""

import re
import string
from collections.abc import Iterator
from random import Random

import numpy as np

from comity.text.words import SENTENCE
from recipe.rows import COLUMN, Rows
from recipe.written import SLOTS, seed_terms

# About as many words as fit in one of the student's windows.
WINDOW_WORDS = 80
_LOOKS_LIKE = {"a": "4@*", "e": "3*", "i": "1!*", "o": "0*", "u": "v*", "s": "5$z", "c": "k", "t": "7"}


def pool(corpus: Rows) -> Rows:
    """What the teacher scores for the student: train rows that fit a window, then variations of them."""
    train = corpus.take(~corpus.dev)
    short = np.array([len(text.split()) <= WINDOW_WORDS for text in train.texts])
    heated = (train.labels[:, : COLUMN["nsfw"] + 1].max(axis=1) > 0.25) | (train.source == "dynahate")
    random = Random(0)
    variations = [
        *(piece for text in train.take(~short).texts for piece in pieces(text)),
        *_sentences(train.take(heated).texts, 1, random),
        *_sentences(train.take(~heated).texts, 0.15, random),
        *_other_groups(train.take(short).texts, random),
        *_edited(train.take(heated & short).texts, random),
    ]
    seen = set(corpus.texts)
    fresh = [text for text in dict.fromkeys(variations) if text not in seen]
    return Rows.join([train.take(short), Rows.unlabelled(fresh, "variation")])


def pieces(text: str) -> list[str]:
    words = text.split()[: 4 * WINDOW_WORDS]
    return [" ".join(words[start : start + WINDOW_WORDS]) for start in range(0, len(words), WINDOW_WORDS)]


def _sentences(texts: list[str], share: float, random: Random) -> Iterator[str]:
    for text in texts:
        for sentence in SENTENCE.findall(text)[:8]:
            if 8 < len(sentence) < 250 and random.random() < share:
                yield sentence.strip()


def _other_groups(texts: list[str], random: Random) -> Iterator[str]:
    """The same sentence about another group, about people of no protected group, or about things."""
    groups = [plural for plural, _, _ in SLOTS["identities"]]
    named = re.compile(rf"\b(?:{'|'.join(sorted(groups, key=len, reverse=True))})\b", re.IGNORECASE)
    for text in texts:
        if len(text) < 220 and named.search(text):
            for choices in (groups, groups, random.choice((groups, SLOTS["others"], SLOTS["things"]))):
                yield named.sub(random.choice(choices), text)


def _edited(texts: list[str], random: Random) -> Iterator[str]:
    """Texts with a word taken out, as an explanation takes it out, or with one term for another."""
    terms = seed_terms()
    by_norm = {
        norm: [term for term in terms if terms[term] == norm] for norm in dict.fromkeys(terms.values())
    }
    for text in texts:
        words = text.split()
        if not 1 < len(words) <= 40:
            continue
        rude = [at for at, word in enumerate(words) if word.lower().strip(string.punctuation) in terms]
        for at in (random.randrange(len(words)), *rude[:1]):
            yield " ".join(words[:at] + words[at + 1 :])
        for at in rude[-1:]:
            other = random.choice(by_norm[terms[words[at].lower().strip(string.punctuation)]])
            yield " ".join([*words[:at], other, *words[at + 1 :]])


def misspelt(text: str, random: Random) -> str:
    """The text with some of the slips and tricks that folding leaves alone."""
    words = text.split()
    for _ in range(1 + len(words) // 8):
        at = max(random.choices(range(len(words)), k=2), key=lambda index: len(words[index]))
        word = words[at]
        if len(word) < 4:
            continue
        cut = random.randrange(1, len(word) - 1)
        start, letter, rest = word[:cut], word[cut], word[cut + 1 :]
        words[at] = random.choice([
            start + rest,
            start + letter * 2 + rest,
            start + rest[0] + letter + rest[1:],
            start + " " + letter + rest,
            start + random.choice(_LOOKS_LIKE.get(letter, letter)) + rest,
            word + "\0",
        ])  # fmt: skip
    return " ".join(words).replace("\0 ", "").replace("\0", "")


def buried(sentence: str, harmless: list[str], random: Random) -> str:
    """The sentence somewhere in up to a window of harmless text, which may be repetitive or lack stops."""
    size = random.randint(10, WINDOW_WORDS + 10) - len(sentence.split())
    choices = random.choices(harmless, k=random.choice((1, 2, 5, 30, 30, 30)))
    stop = random.choice((".", ".", ".", ""))
    parts: list[str] = []
    while size > 0:
        part = random.choice(choices)
        parts.append(part.rstrip(".!? ") + stop)
        size -= len(part.split())
    if random.random() < 0.25:
        parts = " ".join(parts).split()
    parts.insert(random.randint(0, len(parts)), sentence.rstrip(". ") + random.choice((stop, stop, ".", "")))
    return " ".join(parts)
