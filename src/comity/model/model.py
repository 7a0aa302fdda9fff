"""A model: parts that give scores, and what is needed to use them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.arrays import Floats, Mask, largest
from comity.model.classifier import Classifier
from comity.model.encoder import Encoded, Encoder
from comity.model.risk import Risk
from comity.model.screen import Screen
from comity.text.fold import Folder


@dataclass(frozen=True)
class Heads:
    """Two linear maps from features to logits: index 0 for texts with no term of `split`, 1 for the rest.

    `blend` is the weight that each gives the screen's logit.
    """

    split: Lexicon
    weights: Floats
    bias: Floats
    blend: Floats

    def window_logits(self, encoded: Encoded, explicit: Mask) -> Floats:
        other, with_term = encoded.features @ self.weights + self.bias[:, None]
        return np.where(explicit.repeat(encoded.sizes)[:, None], with_term, other)

    def logits(self, encoded: Encoded, explicit: Mask, screened: Floats) -> Floats:
        """A text's logit is that of its worst window."""
        return largest(self.blended(encoded, explicit, screened), encoded.firsts)

    def blended(self, encoded: Encoded, explicit: Mask, screened: Floats) -> Floats:
        """Each window's logits, with the screen's share."""
        shares = self.blend[explicit.astype(int)] * screened
        return self.window_logits(encoded, explicit) + shares.repeat(encoded.sizes, axis=0)


@dataclass(frozen=True)
class Scout:
    """A tiny encoder, with heads that foretell a part's logits window by window.

    :param gates: for each score, the value from which a window must be read more closely. Its rows
        are for long texts, for short ones, which are cheap to read, and for lean rules.
    :param pruned: a quicker copy of the part's encoder, for the part's heads. It stands in for the encoder
        in windows that are far from a flag.
    """

    encoder: Encoder
    heads: Heads
    gates: Floats
    pruned: Encoder | None = None


@dataclass(frozen=True)
class Part:
    """A screen, an encoder and heads that were fitted together for the scores in `names`."""

    names: tuple[str, ...]
    screen: Screen
    encoder: Encoder
    heads: Heads
    scout: Scout | None = None

    def column(self, name: str) -> "Part":
        """The part for one of its scores."""
        at, heads = [self.names.index(name)], self.heads
        screen = Screen.quantise(
            self.screen.weights(columns=at), self.screen.bias[at], self.screen.by_length[at]
        )
        return Part(
            (name,),
            screen,
            self.encoder,
            Heads(heads.split, heads.weights[..., at], heads.bias[:, at], heads.blend[:, at]),
        )


@dataclass(frozen=True)
class Cuts:
    """One score's default thresholds, and the screen score from which a text goes on to the encoder.

    `settled` is added to the logit of a text that passes no gate. Such a text is more surely harmless than
    this one screen score says. `short_gate` takes the place of a lower `gate` for a short text.
    """

    threshold: float
    fast_threshold: float
    gate: float
    settled: float = 0.0
    short_gate: float = 0.0


@dataclass(frozen=True)
class Model:
    """Training adds a part to a model. Where two parts give the same score, the later one's stands.

    :param words: ordinary English words, the commonest first.
    :param targets: the scores that the user trained, in order. Each flags by default.
    :param trained_on: the digests of the labelled texts that were trained on.
    :param core: the version that it would have without its scouts, if it has any.
    """

    parts: tuple[Part, ...]
    lexicon: Lexicon
    words: tuple[str, ...]
    cuts: dict[str, Cuts]
    trained_on: NDArray[np.uint64]
    targets: tuple[str, ...] = ()
    version: str = "unsaved"
    risk: Risk | None = None
    classifier: Classifier | None = None
    core: str | None = None

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.parts for name in part.names))

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.words)}

    @property
    def main_score(self) -> str:
        """The score to evaluate and to mine with, unless the user names another."""
        return (self.names[0], *self.targets)[-1]

    def thresholds(self, effort: str) -> dict[str, float]:
        return {
            name: cuts.fast_threshold if effort == "fast" else cuts.threshold
            for name, cuts in self.cuts.items()
        }

    def part_for(self, name: str) -> Part:
        return next(part for part in reversed(self.parts) if name in part.names)

    @property
    def encoders(self) -> list[Encoder]:
        """Those of the parts and their scouts."""
        scouts = [part.scout for part in self.parts if part.scout]
        found = [one for scout in scouts for one in (scout.encoder, scout.pruned) if one]
        return [part.encoder for part in self.parts] + found

    def scouts_alone(self) -> "Model":
        """The model with each scout in the place of its part's encoder."""
        parts = (
            Part(part.names, part.screen, part.scout.encoder, part.scout.heads) if part.scout else part
            for part in self.parts
        )
        return replace(self, parts=tuple(parts))

    def with_only(self, part: Part) -> "Model":
        """This model's words and terms around one part, which always runs whole."""
        cuts = dict.fromkeys(part.names, Cuts(0.5, 0.5, 0))
        return replace(self, parts=(part,), cuts=cuts, targets=(), classifier=None)

    def folder(self, extra: Iterable[Term] = ()) -> Folder:
        """A folder that sees through disguises of the model's terms and of the `extra` ones."""
        own = [term.term for term in self.lexicon.only("active") if " " not in term.term]
        return Folder(self.vocabulary, own + [word for term in extra for word in term.term.split()])
