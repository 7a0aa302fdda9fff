"""Which texts the screen and the scouts settle, and which go on."""

from collections.abc import Mapping

import numpy as np

from comity.model.arrays import Floats, Mask, logit, sigmoid
from comity.model.model import Model

# A score that nothing depends on is still read more closely whenever it may be high.
_UNWATCHED_SCREEN, _UNWATCHED_SCOUT = 0.3, 0.5


class Gates:
    """Each table has a column a score, a row for long texts and a row for short ones."""

    def __init__(self, model: Model, watched: Mapping[str, float], lean: bool) -> None:
        watched = {model.names[0]: 1, **watched}
        screen = np.full((2, len(model.names)), _UNWATCHED_SCREEN, np.float32)
        scouts = np.full_like(screen, _UNWATCHED_SCOUT)
        for at, name in enumerate(model.names):
            cuts, part = model.cuts[name], model.part_for(name)
            if name in watched:
                short = max(cuts.gate, cuts.short_gate) if lean else cuts.gate
                screen[:, at] = np.minimum((cuts.gate, short), watched[name] / 2)
            if not part.scout:
                scouts[:, at] = sigmoid(logit(screen[:, at]) + cuts.settled)
            elif name in watched:
                scouts[:, at] = min(part.scout.gates[part.names.index(name)], watched[name] / 2)
        self._screen, self._scouts = logit(screen), logit(scouts)

    def past_screen(self, logits: Floats, short: Mask | bool) -> Mask:
        return _reach(logits, self._screen, short)

    def past_scouts(self, logits: Floats, short: Mask) -> Mask:
        """A score that has no scout comes as the screen would settle it, and keeps the screen's gate."""
        return _reach(logits, self._scouts, short)


def _reach(logits: Floats, gates: Floats, short: Mask | bool) -> Mask:
    return np.asarray((logits >= gates[np.asarray(short, np.intp)]).any(axis=1))
