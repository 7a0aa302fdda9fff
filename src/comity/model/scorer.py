"""From texts to scores: the screen, the scout and the encoder, each for what the last left open."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Literal, get_args

import numpy as np

from comity.errors import InputError
from comity.model.arrays import Floats, Mask, largest, sigmoid
from comity.model.encoder import Encoder
from comity.model.gates import Gates
from comity.model.model import Model, Part
from comity.model.screen import Features
from comity.text.batch import SEPARATOR, batches
from comity.text.words import without_chants

Effort = Literal["fast", "auto", "full"]

_ENCODER_BATCH_CHARACTERS = 400_000
_MOST_REMEMBERED = 10_000


class Scorer:
    """`watched` and `lean` set the gates, as `Gates` says."""

    def __init__(
        self, model: Model, effort: Effort, watched: Mapping[str, float] | None = None, lean: bool = False
    ) -> None:
        if effort not in get_args(Effort):
            raise InputError(f"The effort {effort!r} is not one of {', '.join(get_args(Effort))}.")
        self.model, self.effort, self._lean = model, effort, lean
        self._gates = Gates(model, watched or {}, lean)
        # The parts' columns lie side by side; these are the ones that give each score.
        names = [name for part in model.parts for name in part.names]
        self._columns = list({name: column for column, name in enumerate(names)}.values())
        self._settled = np.array([model.cuts[name].settled for name in names], np.float32)
        ends = np.cumsum([len(part.names) for part in model.parts]).tolist()
        placed = list(zip(model.parts, map(slice, [0, *ends], ends), strict=True))
        self._scouted = [(part, at) for part, at in placed if part.scout and effort == "auto"]
        self._unscouted = [(part, at) for part, at in placed if not part.scout or effort != "auto"]
        # Chat repeats itself from one batch to the next. The keys are hashes, so that no text is kept.
        self._recent: dict[int, Floats] = {}

    @cached_property
    def scouts(self) -> "Scorer | None":
        """A scorer that asks the scouts in the encoder's place, if this one has any."""
        return Scorer(self.model.scouts_alone(), "full") if self._scouted else None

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
        short = np.concatenate([found for _, _, found in screened])
        rows = np.flatnonzero(self.passes(self._named(logits), short))
        final = logits + self._settled
        if len(rows):
            folded = [text for joined, _, _ in screened for text in joined.split(SEPARATOR)]
            final[rows] = self._once_each([folded[row] for row in rows.tolist()], logits[rows], short[rows])
        return sigmoid(self._named(final))

    def passes(self, screened: Floats, short: Mask | bool = False) -> Mask:
        """Whether each text, given its screen logits, goes further."""
        return self._gates.screen(screened, short) | (self.effort == "full")

    def _named(self, logits: Floats) -> Floats:
        return logits if len(self.model.parts) == 1 else logits[:, self._columns]

    def _screen(self, joined: str) -> tuple[str, Floats, Mask]:
        features = Features(joined)
        logits = np.hstack([part.screen.logits(features) for part in self.model.parts])
        return joined if self.effort != "fast" else "", logits, features.short

    def _once_each(self, folded: list[str], screened: Floats, short: Mask) -> Floats:
        """Read each new text once, shortest first, so that batches hold windows of equal length."""
        rows = {text: row for row, text in enumerate(folded)}
        logits, recent, new = np.empty_like(screened), self._recent, []
        for text, row in rows.items():
            if (known := recent.get(hash(text))) is None:
                new.append(text)
            else:
                logits[row] = known
        for batch in batches(sorted(new, key=len), _ENCODER_BATCH_CHARACTERS):
            at = [rows[text] for text in batch]
            logits[at] = self._read(batch, screened[at], short[at])
        if len(recent) > _MOST_REMEMBERED:
            self._recent = {}
        self._recent |= {hash(text): logits[rows[text]].copy() for text in new[-_MOST_REMEMBERED:]}
        return logits[[rows[text] for text in folded]]

    def _read(self, folded: Sequence[str], screened: Floats, short: Mask) -> Floats:
        logits = screened + self._settled
        for part, columns in self._scouted:
            said = list(map(without_chants, folded)) if self._lean else folded
            gates = self._gates.scout(part, short), self._gates.near(part)
            logits[:, columns] = _with_scout(part, said, screened[:, columns], *gates)
        if not self._unscouted:
            return logits
        rows = np.flatnonzero(self._gates.unscouted(self._named(screened), short) | (self.effort == "full"))
        if texts := [folded[row] for row in rows.tolist()]:
            encoded = {one: one.encode(texts) for one in {part.encoder for part, _ in self._unscouted}}
            for part, columns in self._unscouted:
                logits[rows, columns] = part.heads.logits(
                    encoded[part.encoder], part.heads.split.found_in(texts), screened[rows, columns]
                )
        return logits


def _with_scout(part: Part, folded: Sequence[str], screened: Floats, gates: Floats, near: Floats) -> Floats:
    """The scout reads all windows, the pruned encoder those at a gate, the whole one those near a flag."""
    assert part.scout
    seen = part.scout.encoder.encode(folded)
    logits = part.scout.heads.blended(seen, np.zeros(len(folded), bool), screened)

    def reaching(limits: Floats) -> Mask:
        return np.asarray((logits >= limits).any(axis=1))

    def read(encoder: Encoder, windows: Mask) -> None:
        if windows.any():
            chosen = np.asarray(np.logical_or.reduceat(windows, seen.firsts))
            texts, only = list(compress(folded, chosen)), windows[chosen.repeat(seen.sizes)]
            tokens = [seen.windows[first] for first in seen.firsts[chosen].tolist()]
            encoded = encoder.encode(texts, tokens=tokens, only=only)
            found = part.heads.blended(encoded, part.heads.split.found_in(texts), screened[chosen])
            logits[windows] = found[only]

    doubtful = reaching(gates.repeat(seen.sizes, axis=0))
    if part.scout.pruned and doubtful.any():
        read(part.scout.pruned, doubtful & ~reaching(near))
        doubtful &= reaching(near)
    read(part.encoder, doubtful)
    return largest(logits, seen.firsts)
