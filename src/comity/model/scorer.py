"""From texts to scores: the screen for all of them, the encoder for those that it lets through."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, get_args

import numpy as np

from comity.errors import InputError
from comity.model.arrays import Floats, Mask, logit, sigmoid
from comity.model.model import Model
from comity.model.screen import Features
from comity.text.batch import SEPARATOR, batches

Effort = Literal["fast", "auto", "full"]

# A score that nothing depends on still comes from the encoder whenever it may be high.
_UNWATCHED_GATE = 0.3
_ENCODER_BATCH_CHARACTERS = 400_000
_MOST_REMEMBERED = 10_000


class Scorer:
    """:param watched: the scores that decisions rest on, with their thresholds.
    :param lean: whether short texts have their higher gates, which ranks the harmless ones less well.
    """

    def __init__(
        self, model: Model, effort: Effort, watched: Mapping[str, float] | None = None, lean: bool = False
    ) -> None:
        if effort not in get_args(Effort):
            raise InputError(f"The effort {effort!r} is not one of {', '.join(get_args(Effort))}.")
        self.model, self.effort = model, effort
        watched = {model.names[0]: 1, **(watched or {})}
        # For each score, its gate for a long text and for a short one.
        gates = np.full((len(model.names), 2), _UNWATCHED_GATE)
        for at, name in enumerate(model.names):
            if name in watched:
                cuts = model.cuts[name]
                short = max(cuts.gate, cuts.short_gate) if lean else cuts.gate
                gates[at] = np.minimum((cuts.gate, short), watched[name] / 2)
        self._gates = logit(gates.T.astype(np.float32))
        self._settled = np.array([model.cuts[name].settled for name in model.names], np.float32)
        # The parts' columns lie side by side; these are the ones that give each score.
        names = [name for part in model.parts for name in part.names]
        self._columns = list({name: column for column, name in enumerate(names)}.values())
        # Chat repeats itself from one batch to the next. The keys are hashes, so that no text is kept.
        self._recent: dict[int, Floats] = {}

    def score(self, texts: Sequence[str], fold: Callable[[Sequence[str]], str] = SEPARATOR.join) -> Floats:
        """One row a text, one column for each of `model.names`.

        :param fold: folds and joins a batch. The default is for texts that are folded already.
        """
        screened = [self._screen(fold(batch)) for batch in batches(texts)]
        if not screened:
            return np.empty((0, len(self._columns)), np.float32)
        logits = np.concatenate([found for _, found, _ in screened])
        if self.effort == "fast":
            return sigmoid(self._named(logits))
        passed = self.passes(self._named(logits), np.concatenate([short for _, _, short in screened]))
        if passed.any():
            folded = [text for joined, _, _ in screened for text in joined.split(SEPARATOR)]
            rows = np.flatnonzero(passed)
            logits[rows] = self._encode([folded[row] for row in rows.tolist()], logits[rows])
        return sigmoid(self._named(logits) + ~passed[:, None] * self._settled)

    def passes(self, screened: Floats, short: Mask | bool = False) -> Mask:
        """Whether each text, given its screen logits, goes on to the encoder."""
        gates = self._gates[np.asarray(short, np.intp)]
        return np.asarray((screened >= gates).any(axis=1) | (self.effort == "full"))

    def _named(self, logits: Floats) -> Floats:
        return logits if len(self.model.parts) == 1 else logits[:, self._columns]

    def _screen(self, joined: str) -> tuple[str, Floats, Mask]:
        features = Features(joined)
        logits = np.hstack([part.screen.logits(features) for part in self.model.parts])
        return joined if self.effort != "fast" else "", logits, features.short

    def _encode(self, folded: list[str], screened: Floats) -> Floats:
        """Encode each new text once, shortest first, so that batches hold windows of equal length."""
        rows = {text: row for row, text in enumerate(folded)}
        logits, recent, new = np.empty_like(screened), self._recent, []
        for text, row in rows.items():
            if (known := recent.get(hash(text))) is None:
                new.append(text)
            else:
                logits[row] = known
        for batch in batches(sorted(new, key=len), _ENCODER_BATCH_CHARACTERS):
            at, column = [rows[text] for text in batch], 0
            encoded = {
                encoder: encoder.encode(batch) for encoder in {part.encoder for part in self.model.parts}
            }
            for part in self.model.parts:
                cells = at, slice(column, column := column + len(part.names))
                logits[cells] = part.heads.logits(
                    encoded[part.encoder], part.heads.split.found_in(batch), screened[cells]
                )
        if len(recent) > _MOST_REMEMBERED:
            self._recent = {}
        self._recent |= {hash(text): logits[rows[text]].copy() for text in new[-_MOST_REMEMBERED:]}
        return logits[[rows[text] for text in folded]]
