"""The chance that moderators remove a message: boosted trees on top of a few terms with fixed signs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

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
    def _by_level(self) -> tuple[Indices, Floats, Indices]:
        trees, depth = self.columns.shape
        return self.columns.T.copy(), self.cuts.T.copy(), np.arange(trees) << depth

    def logits(self, features: Floats) -> Floats:
        columns, cuts, firsts = self._by_level
        answers = (features.take(columns, axis=1) > cuts).view(np.uint8)
        leaf = sum(answers[:, level] << level for level in range(len(cuts)))
        found = self.leaves.take(leaf + firsts).sum(axis=1)
        return found + np.log1p(features) @ self.weights + self.bias

    def chances(self, features: Floats) -> Floats:
        return sigmoid(self.logits(features))
