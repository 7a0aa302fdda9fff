"""The chance that moderators remove a message: boosted trees on top of a few terms with fixed signs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from comity.model.arrays import Floats, Indices, sigmoid


@dataclass(frozen=True, eq=False)
class Risk:
    """Each tree asks the same question at every node of a level, so all trees are evaluated in a few steps.

    :param names: the features, in the order of the input's columns.
    :param weights: for each feature, what the logit gains with `log1p` of it.
    :param columns: for each tree and level, the feature that is compared with its entry in `cuts`.
    :param leaves: for each tree, what each set of answers adds to the logit.
    """

    names: tuple[str, ...]
    bias: float
    weights: Floats
    columns: Indices
    cuts: Floats
    leaves: Floats

    @cached_property
    def _questions(self) -> tuple[Indices, Floats, Indices]:
        """The column and the cut of each distinct question, and which one each level and tree asks."""
        numbers: dict[tuple[int, float], int] = {}
        pairs = zip(self.columns.T.ravel().tolist(), self.cuts.T.ravel().tolist(), strict=True)
        asked = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], np.intp)
        columns = np.array([column for column, _ in numbers], np.intp)
        cuts = np.array([cut for _, cut in numbers], self.cuts.dtype)
        return columns, cuts[:, None], asked.reshape(self.columns.T.shape)

    @cached_property
    def _places(self) -> tuple[NDArray[np.uint8], Indices]:
        """What a yes adds to a leaf's place at each level, and the place of each tree's first leaf."""
        trees, depth = self.columns.shape
        return (1 << np.arange(depth)).astype(np.uint8)[:, None, None], np.arange(trees) << depth

    def logits(self, features: Floats) -> Floats:
        (columns, cuts, asked), (steps, firsts) = self._questions, self._places
        # With the messages along the last axis, each step runs over whole rows.
        answers = (features.T.take(columns, axis=0) > cuts).view(np.uint8)
        leaf = np.add.reduce(answers.take(asked, axis=0) * steps, dtype=np.uint8)
        found = np.add.reduce(self.leaves.take(leaf.T.copy() + firsts), axis=1)
        return found + np.log1p(features) @ self.weights + self.bias

    def chances(self, features: Floats) -> Floats:
        return sigmoid(self.logits(features))
