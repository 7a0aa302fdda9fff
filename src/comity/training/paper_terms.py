"""The paper's rule for new terms: remove each word of a few validation texts in turn, and rank them."""

from collections import Counter, defaultdict
from collections.abc import Container

import numpy as np

from comity.lexicon.terms import MAX_TERM_LENGTH, Term
from comity.model.scorer import Scorer
from comity.text.words import WORD, without
from comity.training.examples import Examples

TEXTS_A_SHARE = 100  # for each subspace and label
# The cost grows with the square of a text's length, so a longer one is tested in its worst passage.
_PASSAGE_WORDS = 48


def paper_terms(scorer: Scorer, validation: Examples, taken: Container[str], k: int, seed: int) -> list[Term]:
    """Up to `k` words for each subspace and label that are neither in the scorer's lexicon nor `taken`."""
    split, random = scorer.model.parts[0].heads.split, np.random.default_rng(seed)
    explicit = split.found_in(validation.texts)
    harmless = Counter(
        word
        for text in validation.take(~validation.positive).texts
        for word in set(WORD.findall(text.lower()))
    )
    found: dict[str, Term] = {}
    for subspace in (explicit, ~explicit):
        for label in (validation.positive, ~validation.positive):
            rows = random.permutation(np.flatnonzero(subspace & label))[:TEXTS_A_SHARE]
            falls = _falls(scorer, [_worst_passage(scorer, validation.texts[row]) for row in rows])
            new = [word for word in falls if word not in split and word not in found and word not in taken]
            for word in sorted(new, key=lambda word: max(falls[word]), reverse=True)[:k]:
                fall, text = max(falls[word])
                if fall > 0:
                    found[word] = Term(
                        word,
                        origin="learned",
                        score=round(fall, 4),
                        harmless=harmless[word],
                        examples=(text,),
                    )
    return list(found.values())


def _worst_passage(scorer: Scorer, text: str) -> str:
    words = text.split()
    passages = [" ".join(words[at : at + _PASSAGE_WORDS]) for at in range(0, len(words), _PASSAGE_WORDS)]
    return passages[int(scorer.score(passages)[:, 0].argmax())] if len(passages) > 1 else text


def _falls(scorer: Scorer, texts: list[str]) -> dict[str, list[tuple[float, str]]]:
    """For each word, how far the score of each text that holds it falls when it is removed."""
    trials = [
        (row, word)
        for row, text in enumerate(texts)
        for word in WORD.finditer(text.lower())
        if len(word[0]) <= MAX_TERM_LENGTH
    ]
    whole = scorer.score(texts)[:, 0]
    cut = scorer.score([without(texts[row], [word.span()]) for row, word in trials])[:, 0]
    falls = defaultdict(list)
    for (row, word), score in zip(trials, cut, strict=True):
        falls[word[0]].append((float(whole[row] - score), texts[row]))
    return falls
