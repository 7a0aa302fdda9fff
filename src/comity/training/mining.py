"""Our rule for new terms: a word or pair must keep company with abuse in several texts, and carry it."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.arrays import Floats
from comity.model.scorer import Scorer
from comity.text.words import SENTENCE, WORD, without


@cache
def identity_terms() -> frozenset[str]:
    return frozenset(files("comity.lexicon").joinpath("identity.txt").read_text(encoding="utf-8").splitlines())
