"""The classifier's examples: inputs, and for each head which of them it learns from and as what."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from comity.model.arrays import Floats, Indices, Mask
from comity.model.inputs import Input, Inputs
from comity.rules.norms import GROUPS
from comity.training.chat.events import GROUP_OF
from comity.training.chat.history import History
from comity.training.chat.sampling import Negatives, Period, draw

Ratio = Literal["1:1", "1:2", "1:5", "original"]
FEWEST_OF_A_GROUP = 5
_MOST_ORIGINAL = 20_000
# After the examples in table 1 of the paper.
_RULES = {
    "discrimination": "No racism, sexism or homophobia.",
    "harassment": "No harassment, intimidation or bullying.",
    "doxing": "Do not share any personal information about yourself or others.",
    "nsfw": "No NSFW content.",
    "self_harm": "No talk of suicide.",
    "illegal": "No drug discussion of any kind.",
    "spoiler": "Do not give game spoilers.",
    "controversial": "No drama, politics or religion.",
    "begging": "No begging for subscriptions or money.",
    "repetition": "No walls of text.",
    "advertising": "No self promotion unless authorized.",
    "backseating": "Don't tell me what to do.",
    "other_streamers": "Don't talk down on other streamers.",
    "language": "English only.",
    "incivility": "Be nice, be civil.",
}
_RULE_OF = _RULES | {"threat": _RULES["harassment"]}


@dataclass(frozen=True)
class Lesson:
    """`yes` and `used` have a row for each input and a column for each head."""

    inputs: list[Input]
    yes: Mask
    used: Mask

    @property
    def balanced(self) -> Floats:
        """Weights under which each head's yes and no count the same."""
        classes = self.used & self.yes, self.used & ~self.yes
        return np.sum([rows / np.maximum(rows.sum(axis=0), 1) for rows in classes], axis=0)


class Lessons(NamedTuple):
    names: tuple[str, ...]
    train: Lesson
    dev: Lesson
    test: Lesson


@dataclass(frozen=True)
class Drawing:
    """How a history becomes examples. `chances` are `chances_of` it for these `negatives`."""

    history: History
    periods: list[Period]
    negatives: Negatives
    chances: Floats
    ratio: Ratio = "1:1"
    seed: int = 0

    def lessons(self, inputs: Inputs) -> Lessons:
        """Only the train part follows the ratio. The others hold as many unmoderated messages as removed."""
        counts = self._groups(self.periods[0].removed).sum(axis=0)
        names = "all", *(name for name, n in zip(GROUPS, counts, strict=True) if n >= FEWEST_OF_A_GROUP)
        return Lessons(names, *(self._lesson(part, names, inputs) for part in range(3)))

    def _groups(self, removed: Indices) -> Mask:
        found = ({GROUP_OF[norm] for norm in self.history.decisions[row].norms} for row in removed.tolist())
        return np.array([[name in own for name in GROUPS] for own in found], bool).reshape(-1, len(GROUPS))

    def _lesson(self, part: int, names: tuple[str, ...], inputs: Inputs) -> Lesson:
        history, period, random = self.history, self.periods[part], np.random.default_rng([self.seed, part])
        ratio = "1:1" if part else self.ratio
        if ratio == "original":
            kept = random.permutation(period.kept)[:_MOST_ORIGINAL]
        else:
            kept = draw(history, period, self.chances, self.negatives, int(ratio[2:]), random)
        decisions = [history.decisions[row] for row in period.removed.tolist()]
        # An unmoderated message gets some removal's delay, or else what follows it would give it away.
        delays = [one.delay for one in decisions]
        delays += random.choice(delays, len(kept)).tolist()
        rules = [_RULE_OF.get(next(iter(one.norms), ""), _RULES["incivility"]) for one in decisions]
        rules += random.choice(list(_RULES.values()), len(kept)).tolist()
        rows = zip(np.append(period.removed, kept).tolist(), delays, rules, strict=True)
        found = [inputs.of(history.scene(row, delay), "" if part else rule) for row, delay, rule in rows]

        groups, columns = self._groups(period.removed), [list(GROUPS).index(name) for name in names[1:]]
        yes, used = np.zeros((len(found), len(names)), bool), np.ones((len(found), len(names)), bool)
        yes[: len(groups), 0], yes[: len(groups), 1:] = True, groups[:, columns]
        used[: len(groups), 1:] = groups.any(axis=1, keepdims=True)
        if not part and ratio != "original":
            for is_yes, is_used in zip(yes.T, used.T, strict=True):
                others = random.permutation(np.flatnonzero(is_used & ~is_yes))
                is_used[others[int(ratio[2:]) * is_yes.sum() :]] = False
        return Lesson(found, yes, used)
