"""The table of each language's commonest words, and of the letter triples that they are spelled with.

Each line is a language, a number and the entries that have it. The words come first and, after an empty
line, the triples. recipe/languages.py builds it.
"""

import gzip
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TABLE = Path(__file__).with_name("common-words.txt.gz")
NEUTRAL = "any"
# A word's lead is how much commoner it is in a language than in English: 10 stands for ten times.
TELLING = 10


class Words(NamedTuple):
    leads: dict[str, dict[str, int]]
    neutral: Container[str]
    telling: set[str]


class _Triples(NamedTuple):
    """A weight says how far above the rarest a triple is in a language, on the scale of the leads."""

    codes: list[str]
    rows: dict[str, int]
    weights: NDArray[np.int8]


def _lines(part: int) -> Iterator[tuple[str, int, list[str]]]:
    for line in gzip.decompress(TABLE.read_bytes()).split(b"\n\n")[part].decode().splitlines():
        code, number, *entries = line.split()
        yield code, int(number), entries


@cache
def common_words() -> Words:
    leads: dict[str, dict[str, int]] = {}
    telling = set()
    for code, lead, words in _lines(0):
        leads.setdefault(code, {}).update(dict.fromkeys(words, lead))
        if lead >= TELLING:
            telling.update(words)
    neutral = leads.pop(NEUTRAL)
    return Words(leads, neutral, telling)


@cache
def _triples() -> _Triples:
    lines = list(_lines(1))
    codes = list(dict.fromkeys(code for code, _, _ in lines))
    known = dict.fromkeys(triple for _, _, entries in lines for triple in entries)
    rows = {triple: row for row, triple in enumerate(known)}
    weights = np.zeros((len(rows), len(codes)), np.int8)
    for code, weight, entries in lines:
        weights[list(map(rows.__getitem__, entries)), codes.index(code)] = weight
    return _Triples(codes, rows, weights)


def triples(word: str) -> list[str]:
    """Each run of three letters, the word's edges included, and each letter outside ASCII."""
    edged = f"_{word}_"
    found = [edged[at : at + 3] for at in range(len(word))]
    return found if word.isascii() else found + [letter for letter in word if not letter.isascii()]


def spelling(words: Iterable[str]) -> dict[str, int]:
    """How well the words' spelling fits each language."""
    codes, rows, weights = _triples()
    # No triple in the table reaches across two words.
    found = [rows[triple] for triple in triples("_".join(words)) if triple in rows]
    return dict(zip(codes, weights.take(found, axis=0).sum(axis=0).tolist(), strict=True))
