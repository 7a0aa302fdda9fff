"""The loop of Chen et al. 2019: split by the lexicon, fit both subspaces, find new terms, and go again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.arrays import Floats
from comity.model.model import Part
from comity.training.backbones import Backbone
from comity.training.examples import Examples
from comity.training.metrics import by_subspace

PATIENCE = 3
LEAST_GAIN = 0.0001  # of AUC: the last digit that the paper reports
TERMS_A_SHARE = 20  # the paper's k, for each subspace and label

# Given a round's classifiers and its number, the terms to add for the next round.
Acquire = Callable[[Part, int], list[Term]]


@dataclass(frozen=True)
class Round:
    """One round: its lexicon's size, its results on the validation rows, and the terms that it found."""

    number: int
    terms: int
    validation: dict[str, dict[str, float]]
    found: list[Term]

    @property
    def auc(self) -> float:
        return self.validation["all"]["auc"]


def best(rounds: list[Round]) -> Round:
    """The last round that improved on the best before it."""
    return reduce(lambda kept, one: one if one.auc >= kept.auc + LEAST_GAIN else kept, rounds)


def finished(rounds: list[Round]) -> bool:
    """Whether AUC has not risen for `PATIENCE` rounds, or no term is left to change anything."""
    return bool(rounds) and (not rounds[-1].found or len(rounds) - best(rounds).number >= PATIENCE)


def unravel(
    backbone: Backbone, validation: Examples, start: Lexicon, acquire: Acquire, rounds: list[Round]
) -> Iterator[tuple[Part, Floats]]:
    """Go on from `rounds`, appending each new one and yielding its part and validation scores."""
    while not finished(rounds):
        lexicon = start.plus(term for one in rounds for term in one.found)
        part, scores = backbone.fit(lexicon)
        results = by_subspace(validation.labels, scores, lexicon.found_in(validation.texts))
        this = Round(len(rounds) + 1, len(lexicon), results, [])
        if this.number - best([*rounds, this]).number < PATIENCE:
            this.found.extend(acquire(part, this.number))
        rounds.append(this)
        yield part, scores
