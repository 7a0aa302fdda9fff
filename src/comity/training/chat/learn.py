"""From a history to a model folder whose risk follows its moderators."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from comity.errors import InputError
from comity.model import folder as model_folder
from comity.model.arrays import Indices
from comity.model.classifier import Classifier, Fold, InputEncoder
from comity.model.encoder import Encoder
from comity.model.inputs import Inputs
from comity.model.model import Model
from comity.moderator import Moderator
from comity.training.backbones import Progress
from comity.training.chat.heads import f1_scores, fit_heads
from comity.training.chat.history import History
from comity.training.chat.lessons import Drawing, Lessons, Ratio
from comity.training.chat.results import Results, card
from comity.training.chat.risk import Sample, best_alone, best_blend, measure, refits
from comity.training.chat.sampling import Negatives, Period, chances_of, split
from comity.training.pytorch import importing_pytorch

if TYPE_CHECKING:
    from comity.training.chat.pretrained import Pretrained

FEWEST_REMOVALS = 20
_EPOCHS, _LEARNING_RATE = 100, 2e-5
_MOST_TRAIN_ROWS, _MOST_HELD_OUT_ROWS = 12_000, 4000


@dataclass(frozen=True)
class Settings:
    """:param inputs: `None` is the text alone, and lets dev decide whether the classifier runs live.
    :param encoder: a name on Hugging Face, or a folder. By default, the base model's, frozen.
    """

    bots: bool = False
    inputs: Inputs | None = None
    ratio: Ratio = "1:1"
    negatives: Negatives = "stream"
    encoder: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.encoder is None and (self.epochs or self.learning_rate):
            raise InputError("With chat logs, --epochs and --learning-rate need an --encoder to fine-tune.")
        if self.learning_rate is not None and not 0 < self.learning_rate < 1:
            raise InputError(f"A learning rate is between 0 and 1, such as 2e-5, not {self.learning_rate}.")

    def pretrained(self) -> "Pretrained | None":
        if self.encoder is None:
            return None
        with importing_pytorch("--encoder"):
            from comity.training.chat.pretrained import Pretrained
        return Pretrained(self.encoder, self.seed)


def counted(history: History) -> str:
    found = Counter(decision.by for decision in history.decisions.values())
    return (
        f"{len(history):,} messages: {found['person']:,} removed by people, {found['bot']:,} by bots, "
        f"{found['reversed']:,} reversed"
    )


def removals(history: History, bots: bool) -> Indices:
    """The rows to learn from."""
    return history.removed_by("person", "bot") if bots else history.removed_by("person")


def learn(
    history: History,
    base: Moderator,
    destination: Path,
    settings: Settings,
    pretrained: "Pretrained | None" = None,
    progress: Progress = lambda stage, done, total: None,
) -> tuple[Model, Results]:
    """:param pretrained: what `settings.pretrained()` gave. Loading it first shows a wrong name at once."""
    removed, fold, inputs = (
        removals(history, settings.bots),
        base.folder.fold_many,
        settings.inputs or Inputs(),
    )
    periods = _periods(history, removed, settings.bots)
    progress("Fitting the risk", 0, 1)
    dev, test = (Sample(history, period, _MOST_HELD_OUT_ROWS, fold) for period in periods[1:])
    risks = refits(base.risk, Sample(history, periods[0], _MOST_TRAIN_ROWS, fold), settings.seed)

    progress("Training the classifier", 0, 1)
    chances = chances_of(history, removed, settings.negatives)
    lessons = Drawing(history, periods, settings.negatives, chances, settings.ratio, settings.seed).lessons(
        inputs
    )
    classifier = fit_classifier(
        pretrained or base.model.parts[0].encoder, inputs, lessons, fold, settings, progress
    )
    progress("Testing", 0, 1)
    risk, classifier, helps = best_blend(risks, classifier, dev)
    wanted = helps or settings.inputs or settings.encoder or len(classifier.names) > 1
    risk = risk if wanted else best_alone(risks, dev)
    model = replace(base.model, risk=risk, classifier=classifier if wanted else None)
    results = Results(
        base.model.version,
        [(len(period.removed), len(period.kept)) for period in periods],
        measure(risk, model.classifier, test),
        measure(base.risk, base.model.classifier, test),
        f1_scores(classifier, lessons, fold),
        lessons.train.yes.sum(axis=0).tolist(),
        lessons.test.yes.sum(axis=0).tolist(),
        helps,
        bool(wanted),
    )
    text = card(results, counted(history), _described(settings, inputs))
    return model_folder.save(model, destination, "moderators", text), results


def fit_classifier(
    start: "Encoder | Pretrained",
    inputs: Inputs,
    lessons: Lessons,
    fold: Fold,
    settings: Settings,
    progress: Progress = lambda stage, done, total: None,
) -> Classifier:
    if isinstance(start, Encoder):
        return fit_heads(InputEncoder(start, window_of(start)), inputs, lessons, fold)
    if settings.epochs == 0:
        return fit_heads(InputEncoder(start.export(), start.tokens), inputs, lessons, fold)
    epochs, rate = settings.epochs or _EPOCHS, settings.learning_rate or _LEARNING_RATE
    weights = start.fine_tune(lessons, fold, epochs, rate, progress)
    return Classifier(inputs, InputEncoder(start.export(), start.tokens), lessons.names, weights)


def window_of(encoder: Encoder) -> int:
    """How many tokens one of our own encoders reads at a time."""
    return json.loads(encoder.tokenizer)["truncation"]["max_length"]


def _periods(history: History, removed: Indices, bots: bool) -> list[Period]:
    if len(removed) < FEWEST_REMOVALS:
        whose, fix = ("", "") if bots else (" by people", ", or learn from the bots' too with --bots")
        raise InputError(
            f"Training needs {FEWEST_REMOVALS} removals{whose}, and the chat has {counted(history)}. "
            f"Add more logs{fix}."
        )
    periods = split(history, removed)
    if not all(len(rows) for period in periods for rows in period):
        raise InputError(
            "The earlier and the later chat must both hold removed and unmoderated messages. "
            "Add more logs, and keep a table's rows in the order in which they were sent."
        )
    return periods


def _described(settings: Settings, inputs: Inputs) -> dict[str, object]:
    """For the card. A folder's path may hold a name."""
    encoder = settings.encoder and Path(settings.encoder).name
    return vars(settings) | {"inputs": None, "encoder": encoder} | vars(inputs)
