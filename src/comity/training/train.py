"""Training one score on the user's labels, from the rows of a file to a model folder."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal

import numpy as np

from comity.errors import InputError
from comity.files import check_writable
from comity.lexicon import storage
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model import folder as model_folder
from comity.model.arrays import Floats, logit, sigmoid
from comity.model.model import Cuts, Model, Part
from comity.model.scorer import Scorer
from comity.rules.norms import DESCRIPTIVE
from comity.scanning.fields import TAKEN_NAMES
from comity.text.digest import digests
from comity.training.backbones import BackboneName, Progress, Task, backbone_class
from comity.training.backbones.refit import screen_logits
from comity.training.calibration import gate_for, settled_shift, threshold_for
from comity.training.card import card
from comity.training.checkpoint import Checkpoint
from comity.training.evaluation import evaluate_model
from comity.training.examples import Examples
from comity.training.metrics import auc
from comity.training.mining import Miner
from comity.training.paper_terms import paper_terms
from comity.training.splitting import split
from comity.training.unravel import TERMS_A_SHARE, Acquire, Round, best, finished, unravel

TermRule = Literal["evidence", "paper"]
# The share of harmless validation texts that a trained score may flag.
FALSE_FLAGS = 0.01
_GATE_COST = 0.0005


@dataclass(frozen=True)
class Settings:
    score: str = "toxicity"
    backbone: BackboneName = "default"
    terms: TermRule = "evidence"
    k: int = TERMS_A_SHARE
    seed: int = 0
    epochs: int | None = None
    embeddings: Path | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", self.score):
            raise InputError(
                f"The score's name {self.score!r} must be lower-case letters, digits and underscores."
            )
        if self.score in TAKEN_NAMES:
            raise InputError(
                f"A verdict has a column {self.score!r} already. Choose another name for the score."
            )
        if self.embeddings and self.backbone != "gru":
            raise InputError("Only the backbone gru reads --embeddings.")
        if self.epochs and self.backbone == "default":
            raise InputError("Only the backbones encoder and gru take --epochs.")


@dataclass(frozen=True)
class Trained:
    """A saved model. `learned` holds its new terms with their examples, which the folder leaves out."""

    model: Model
    rounds: list[Round]
    learned: list[Term]
    results: dict[str, Any]


def train(
    base: Model,
    examples: Examples,
    destination: Path,
    settings: Settings,
    *,
    lexicon: Lexicon | None = None,
    user: Lexicon | None = None,
    progress: Progress = lambda stage, done, total: None,
    on_round: Callable[[Round], None] = lambda one: None,
) -> Trained:
    """Add a score to `base`, or replace one, and save the result.

    :param lexicon: the terms to start from, in place of the base model's and the user's.
    :param user: the user's terms. Those that are blocked or allowed are neither used nor learned.
    """
    model_folder.check_destination(destination)
    check_writable(destination)
    backbone = backbone_class(settings.backbone)
    user = user or Lexicon()
    barred = user.only("blocked", "allowed")
    start = (
        (base.lexicon.plus(user.only("active")) if lexicon is None else lexicon).plus(barred).only("active")
    )
    raw_train, raw_validation, test = split(examples, settings.seed)
    fold = base.folder(user.only("active")).fold_many
    training, validation = (replace(part, texts=fold(part.texts)) for part in (raw_train, raw_validation))

    checkpoint = Checkpoint(destination, _key(base, settings, start.plus(barred), training, validation))
    rounds = checkpoint.rounds
    for one in rounds:
        on_round(one)
    if not finished(rounds):
        task = Task(
            base,
            settings.score,
            training,
            validation,
            settings.seed,
            settings.epochs,
            settings.embeddings,
            checkpoint.folder,
            progress,
        )
        for part, scores in unravel(
            backbone(task), validation, start, acquiring(task, settings, barred), rounds
        ):
            checkpoint.save(
                replace(base.with_only(part), cuts={settings.score: _cuts(part, validation, scores)})
            )
            on_round(rounds[-1])

    winner = checkpoint.best_model()
    kept = best(rounds).number - 1
    learned = [term for one in rounds[:kept] for term in one.found]
    proposed = [replace(term, state="proposed") for one in rounds[kept:] for term in one.found]
    seen = digests(raw_train.texts + raw_validation.texts)
    model = _extended(base, winner, learned + proposed, seen)
    progress("Testing", 0, 1)
    results = {
        "score": settings.score,
        "rows": {"train": len(training), "validation": len(validation), "test": len(test)},
        "trained": evaluate_model(model, test, settings.score),
        "base": evaluate_model(
            base, test, settings.score if settings.score in base.names else base.main_score
        ),
    }
    text = card(base, asdict(settings), rounds, results)
    model = model_folder.save(model, destination, f"{settings.score}-{settings.backbone}", text)
    checkpoint.remove()
    return Trained(model, rounds, learned, results)


def acquiring(task: Task, settings: Settings, barred: Lexicon) -> Acquire:
    """The rule that finds each round's new terms."""
    miner = Miner(task.train.texts, task.train.labels) if settings.terms == "evidence" else None

    def acquire(part: Part, number: int) -> list[Term]:
        task.progress(f"Finding terms, round {number}", 0, 1)
        scorer, known = Scorer(task.base.with_only(part), "full"), part.heads.split
        if miner is None:
            found = paper_terms(scorer, task.validation, barred, settings.k, settings.seed + number)
        else:
            explicit = known.found_in(task.train.texts)
            found = [
                term
                for rows in (explicit, ~explicit)
                for term in miner.propose(scorer, known, barred, rows)[: 2 * settings.k]
            ]
        if task.score not in DESCRIPTIVE:
            found = [replace(term, norm=task.score) for term in found]
        return [replace(term, state="active", round=number) for term in Lexicon(found)]

    return acquire


def _cuts(part: Part, validation: Examples, scores: Floats) -> Cuts:
    screened, harmless = sigmoid(screen_logits(part.screen, validation.texts))[:, 0], ~validation.positive
    threshold, fast_threshold = (threshold_for(found[harmless], FALSE_FLAGS) for found in (scores, screened))
    # Halve the gate until the texts that it settles cost next to nothing of the AUC.
    enough = auc(validation.positive, scores) - _GATE_COST
    for gate in gate_for(screened, scores) * 0.5 ** np.arange(8):
        settled = settled_shift(screened[screened < gate], scores[screened < gate])
        mixed = np.where(screened < gate, sigmoid(logit(screened) + settled), scores)
        if auc(validation.positive, mixed) >= enough:
            break
    return Cuts(threshold, fast_threshold, float(gate), settled)


def _extended(base: Model, winner: Model, learned: list[Term], seen: np.ndarray) -> Model:
    part = winner.parts[0]
    same = (other.encoder for other in base.parts if other.encoder.graph == part.encoder.graph)
    part = replace(part, encoder=next(same, part.encoder))
    return replace(
        base,
        parts=(*(other for other in base.parts if other.names != part.names), part),
        lexicon=base.lexicon.plus(learned).plus(base.lexicon.only("active")),
        cuts=base.cuts | winner.cuts,
        trained_on=np.append(base.trained_on, seen),
        targets=(*(name for name in base.targets if name not in part.names), *part.names),
    )


def _key(base: Model, settings: Settings, terms: Lexicon, *parts: Examples) -> str:
    vectors = settings.embeddings and settings.embeddings.stat().st_mtime_ns
    described = f"{base.version} {settings} {vectors} {storage.dumps(terms)}".encode()
    rows = (array.tobytes() for part in parts for array in (digests(part.texts), part.labels, part.counts))
    return blake2b(described + b"".join(rows), digest_size=8).hexdigest()
