"""The ways of fitting a classifier for each subspace."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, Protocol

from comity.lexicon.lexicon import Lexicon
from comity.model.arrays import Floats
from comity.model.model import Model, Part
from comity.training.examples import Examples
from comity.training.pytorch import importing_pytorch

BackboneName = Literal["default", "encoder", "gru"]
# Takes the name of a stage, how much of it is done, and of how much.
Progress = Callable[[str, int, int], None]
_CLASSES = {"default": "refit.Refit", "encoder": "fine_tune.FineTune", "gru": "gru.Gru"}


@dataclass(frozen=True)
class Task:
    """What a backbone is to learn. The texts are folded.

    :param keep: a folder for slow work that a run can reuse after an interruption.
    """

    base: Model
    score: str
    train: Examples
    validation: Examples
    seed: int = 0
    epochs: int | None = None
    embeddings: Path | None = None
    keep: Path | None = None
    progress: Progress = lambda stage, done, total: None


class Backbone(Protocol):
    def fit(self, split: Lexicon) -> tuple[Part, Floats]:
        """One classifier for texts with a term of `split`, one for the rest, and the validation scores."""


def backbone_class(name: BackboneName) -> Callable[[Task], Backbone]:
    module, attribute = _CLASSES[name].split(".")
    with importing_pytorch(f"The backbone {name}"):
        return getattr(import_module(f"{__name__}.{module}"), attribute)
