"""Step 5: unravel. Fit every score's two heads on the student's features while the lexicon grows."""

from pathlib import Path

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model import folder
from comity.model.arrays import Floats, sigmoid
from comity.model.encoder import Encoder
from comity.model.model import Cuts, Heads, Model, Part
from comity.model.screen import Screen
from comity.rules.norms import SCORES
from comity.training.backbones import Task
from comity.training.backbones.refit import encode_all, worst_windows
from comity.training.examples import Examples
from comity.training.logistic import fit_logistic
from comity.training.train import Settings, acquiring
from comity.training.unravel import Round, best, unravel
from recipe.lessons import draw, material, softened
from recipe.rows import OWN_DATA, Rows
from recipe.written import seed_terms

_FITTED_TEXTS = 80_000
# The student's own head saw thirty times as many texts, so a subspace needs good reason to leave it.
_PULL = 3000.0
_TOXICITY_SETS = ("jigsaw2018", "civil_comments", "chat_picked", "chat_random")


class _AllScores:
    """A backbone for all of the student's scores at once. Rounds are judged by toxicity."""

    def __init__(self, task: Task, texts: list[str], targets: Floats) -> None:
        self._part, self._texts, self._targets = task.base.parts[0], texts, targets
        self._priors = np.vstack([self._part.heads.weights[0], self._part.heads.bias[0]]).T
        self._inputs = worst_windows(encode_all(self._part.encoder, texts), self._priors[0])
        self._validation = task.validation.texts
        self._encoded = encode_all(self._part.encoder, self._validation)

    def fit(self, split: Lexicon) -> tuple[Part, Floats]:
        explicit, fits = split.found_in(self._texts), []
        for rows in (~explicit, explicit):
            inputs, ones = self._inputs[rows], np.ones(rows.sum(), np.float32)
            columns = zip(self._targets[rows].T, self._priors, strict=True)
            fits.append(
                np.column_stack([fit_logistic(inputs, y, ones, prior, _PULL) for y, prior in columns])
            )
        stacked = np.stack(fits)
        heads = Heads(split, stacked[:, :-1], stacked[:, -1], self._part.heads.blend)
        logits = heads.logits(self._encoded, split.found_in(self._validation), np.zeros(1))
        return Part(SCORES, self._part.screen, self._part.encoder, heads), sigmoid(logits[:, 0])


def train_heads(work: Path, name: str = "student") -> None:
    """Grow the lexicon and fit the heads. The result is a model folder that is not yet calibrated."""
    base, corpus = _student(work, name), Rows.load(work / "corpus.parquet")
    usable = np.array([source.split(":picked")[0] in _TOXICITY_SETS for source in corpus.source])
    task = Task(
        base, SCORES[0], *(_examples(corpus.take(usable & rows)) for rows in (~corpus.dev, corpus.dev))
    )
    taught, random = material(work), np.random.default_rng(0)
    chosen = random.permutation(draw(taught.shares, random))[:_FITTED_TEXTS]
    backbone = _AllScores(task, [taught.texts[at] for at in chosen], softened(taught.targets[chosen]))

    blocked = Lexicon(map(Term, (OWN_DATA / "blocked.txt").read_text(encoding="utf-8").splitlines()))
    rounds: list[Round] = []
    for part, _ in unravel(
        backbone, task.validation, base.lexicon, acquiring(task, Settings(), blocked), rounds
    ):
        last = rounds[-1]
        print(
            f"round {last.number}, {last.terms} terms: {last.validation}\n",
            [term.term for term in last.found],
        )
        if best(rounds) is last:
            model = Model((part,), part.heads.split, base.words, base.cuts, base.trained_on)
            folder.save(model, work / "uncalibrated", "uncalibrated", "")


def _student(work: Path, name: str) -> Model:
    """The student with its one head for both subspaces."""
    lexicon = Lexicon(Term(term, norm, "shipped") for term, norm in seed_terms().items())
    head = np.load(work / f"{name}.head.npz")
    heads = Heads(
        lexicon, *(np.stack([head[key]] * 2) for key in ("weights", "bias")), np.zeros((2, len(SCORES)))
    )
    encoder = Encoder(
        (work / f"{name}.onnx").read_bytes(), (work / f"{name}.tokenizer.json").read_text(encoding="utf-8")
    )
    part = Part(SCORES, Screen(**np.load(work / "screen.npz")), encoder, heads)
    words = tuple((work / "words.txt").read_text().split())
    return Model(
        (part,), lexicon, words, dict.fromkeys(SCORES, Cuts(0.5, 0.5, 0)), np.load(work / "trained_on.npy")
    )


def _examples(rows: Rows) -> Examples:
    return Examples.of(rows.texts, rows.labels[:, 0]).distinct()
