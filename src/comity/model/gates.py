"""Which texts the screen and the scouts settle, and which go on."""

from collections.abc import Mapping

import numpy as np

from comity.model.arrays import Floats, Mask, logit
from comity.model.model import Model, Part

# A score that nothing depends on is still read more closely whenever it may be high.
_UNWATCHED_SCREEN, _UNWATCHED_SCOUT = 0.3, 0.5
# A score is near a flag from this share of its threshold. At a half, more attacks drown in long text.
_NEAR = 1 / 3


class Gates:
    """Each table holds logits: a column a score, a row for long texts and a row for short ones.

    :param watched: the scores that decisions rest on, with their thresholds.
    :param lean: whether to rank the harmless texts less well, and spare the encoder.
    """

    def __init__(self, model: Model, watched: Mapping[str, float], lean: bool) -> None:
        ranked = {model.names[0]: 1.0, **watched}
        screen = np.full((2, len(model.names)), _UNWATCHED_SCREEN, np.float32)
        for at, name in enumerate(model.names):
            if name in ranked:
                cuts = model.cuts[name]
                short = max(cuts.gate, cuts.short_gate) if lean else cuts.gate
                screen[:, at] = np.minimum((cuts.gate, short), ranked[name] / 2)
        self._screen = logit(screen)
        scouted = [model.part_for(name).scout is not None for name in model.names]
        self._unscouted = np.where(scouted, np.inf, self._screen)
        if not lean:
            # A scout costs little, and ranks long texts better than the screen does.
            self._screen[0, scouted] = -np.inf
        self._scouts = {
            part.names: _scout_gates(part.names, part.scout.gates, watched if lean else ranked, lean)
            for part in model.parts
            if part.scout
        }
        self._near = {part.names: _near(part.names, watched) for part in model.parts}

    def screen(self, screened: Floats, short: Mask | bool) -> Mask:
        """Whether each text goes past the screen."""
        return _reach(screened, self._screen, short)

    def unscouted(self, screened: Floats, short: Mask) -> Mask:
        """Whether it does so for the sake of a score that has no scout."""
        return _reach(screened, self._unscouted, short)

    def scout(self, part: Part, short: Mask) -> Floats:
        """The gates of a part's scout, in a row for each text."""
        return self._scouts[part.names][short.astype(np.intp)]

    def near(self, part: Part) -> Floats:
        """The logits from which a flag is so near that only the part's whole encoder may judge."""
        return self._near[part.names]


def _scout_gates(names: tuple[str, ...], own: Floats, watched: Mapping[str, float], lean: bool) -> Floats:
    gates = np.full((2, len(names)), np.inf if lean else logit(np.array(_UNWATCHED_SCOUT)), np.float32)
    for at, name in enumerate(names):
        if name in watched:
            gates[:, at] = logit(np.minimum(own[2, at] if lean else own[:2, at], watched[name] / 2))
    return gates


def _near(names: tuple[str, ...], watched: Mapping[str, float]) -> Floats:
    shares = np.array([_NEAR * watched.get(name, 0) for name in names])
    return np.where([name in watched for name in names], logit(shares), np.inf)


def _reach(logits: Floats, gates: Floats, short: Mask | bool) -> Mask:
    return np.asarray((logits >= gates[np.asarray(short, np.intp)]).any(axis=1))
