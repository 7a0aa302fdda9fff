"""What a community's model adds to the base model, and scoring with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from io import BytesIO
from itertools import compress

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.model.arrays import Floats, Indices, logit, sigmoid
from comity.model.model import Model, Part
from comity.model.scorer import Effort, Scorer
from comity.moderator import Moderator
from comity.review.learning.pieces import Pieces
from comity.rules.rules import Rules
from comity.text.batch import SEPARATOR, batches

# In logits. On dev rows of game chat, this ranks as well as sending every text to the encoder.
_RAISED = 0.15


@dataclass(frozen=True, eq=False)
class Correction:
    """Each array but `hashes` has a column for each of the scores in `names`.

    :param heads: added to the weights of the heads. The last row is the bias.
    :param pieces: the weight of each of the pieces that have these `hashes`.
    :param scales: in its two rows, how much of the base model's logit is added to it, and a constant.
    """

    names: tuple[str, ...]
    heads: Floats
    hashes: Indices
    pieces: Floats
    scales: Floats
    thresholds: Floats

    @property
    def slopes(self) -> Floats:
        """They multiply the whole logit, of which the heads' share is therefore divided by them first."""
        return 1 + self.scales[0]

    def dumps(self) -> bytes:
        np.savez_compressed(file := BytesIO(), **vars(self))
        return file.getvalue()

    @classmethod
    def loads(cls, stored: bytes) -> "Correction":
        with np.load(BytesIO(stored), allow_pickle=False) as arrays:
            names, *rest = (arrays[field.name] for field in fields(cls))
        return cls(tuple(names.tolist()), *rest)

    def applied_to(self, base: Model) -> Model:
        """The model with these heads and thresholds. The rest needs a `CorrectedScorer`."""
        cuts = base.cuts | {
            name: replace(base.cuts[name], threshold=threshold, fast_threshold=threshold)
            for name, threshold in zip(self.names, self.thresholds.tolist(), strict=True)
        }
        return replace(base, parts=tuple(self._part(base, part) for part in base.parts), cuts=cuts)

    def _part(self, base: Model, part: Part) -> Part:
        weights, bias = part.heads.weights.copy(), part.heads.bias.copy()
        for name, head in zip(self.names, (self.heads / self.slopes).T, strict=True):
            if base.part_for(name) is part:
                weights[..., part.names.index(name)] += head[:-1]
                bias[:, part.names.index(name)] += head[-1]
        # What was learned reads the whole encoder's features.
        scout = part.scout and replace(part.scout, pruned=None)
        return replace(part, heads=replace(part.heads, weights=weights, bias=bias), scout=scout)


class CorrectedScorer(Scorer):
    """The gates know nothing of what was learned, so a text whose pieces raise a score goes past them."""

    def __init__(
        self, base: Model, effort: Effort, correction: Correction, watched: Mapping[str, float], lean: bool
    ) -> None:
        super().__init__(correction.applied_to(base), effort, watched, lean)
        self._ungated = Scorer(self.model, "fast" if effort == "fast" else "full")
        self._correction, self._own = correction, [base.names.index(name) for name in correction.names]

    def score(self, texts: Sequence[str], fold: Callable[[Sequence[str]], str] = SEPARATOR.join) -> Floats:
        found = [self._corrected(fold(batch)) for batch in batches(texts)]
        return np.concatenate(found) if found else super().score([])

    def _corrected(self, joined: str) -> Floats:
        folded, correction = joined.split(SEPARATOR), self._correction
        pieces = Pieces(joined, correction.hashes)
        added = np.column_stack([pieces.by_text(weights) for weights in correction.pieces.T])
        raised = np.asarray((added > _RAISED).any(axis=1))
        scores = np.empty((len(folded), len(self.model.names)), np.float32)
        scores[raised] = self._ungated.score(list(compress(folded, raised)))
        scores[~raised] = super().score(list(compress(folded, ~raised)))
        scores[:, self._own] = sigmoid(
            logit(scores[:, self._own]) * correction.slopes + correction.scales[1] + added
        )
        return scores


class CorrectedModerator(Moderator):
    """A threshold that the rules set still stands."""

    def __init__(
        self, rules: Rules, model: Model, effort: Effort, lexicon: Lexicon, correction: Correction
    ) -> None:
        super().__init__(rules, model, effort, lexicon)
        for name, threshold in zip(correction.names, correction.thresholds.tolist(), strict=True):
            if name in self.thresholds and not self.rules.norms[name].limit:
                self.thresholds[name] = self._limits[self.score_names.index(name)] = threshold
        self._scorer = CorrectedScorer(self.model, effort, correction, self.thresholds, rules.lean)
        self.model = self._scorer.model
