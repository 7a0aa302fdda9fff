"""Step 5: unravel. Fit every score's two heads on the student's features while the lexicon grows."""

from pathlib import Path

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model import folder
from comity.model.arrays import Floats, Mask, sigmoid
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
from recipe.lessons import TEMPERATURE, draw, material, whole_comments
from recipe.rows import COMMENT_SETS, Rows
from recipe.written import seed_terms

_LESSONS, _COMMENTS = 50_000, 84_000
# The student's own head saw twenty times as many texts, so a new head needs good reason to leave it.
_PULL, _SUBSPACE_PULL = 100.0, 3000.0
_TOXICITY_SETS = (*COMMENT_SETS, "chat_picked", "chat_random")


class _AllScores:
    """A backbone for all of the student's scores at once. Rounds are judged by toxicity."""

    def __init__(self, task: Task, texts: list[str], targets: Floats, weights: Floats) -> None:
        self._part, self._targets, self._weights, self._texts = task.base.parts[0], targets, weights, texts
        own = np.vstack([self._part.heads.weights[0], self._part.heads.bias[0]]) * TEMPERATURE
        self._inputs = worst_windows(encode_all(self._part.encoder, texts), own[:, 0])
        self._shared = self._fit(np.ones(len(texts), bool), own, _PULL)
        self._validation = task.validation.texts
        self._encoded = encode_all(self._part.encoder, self._validation)

    def _fit(self, rows: Mask, priors: Floats, pull: float) -> Floats:
        inputs, columns = (
            self._inputs[rows],
            zip(self._targets[rows].T, self._weights[rows].T, priors.T, strict=True),
        )
        return np.column_stack([fit_logistic(inputs, *column, pull) for column in columns])

    def fit(self, split: Lexicon) -> tuple[Part, Floats]:
        explicit = split.found_in(self._texts)
        fits = np.stack([self._fit(rows, self._shared, _SUBSPACE_PULL) for rows in (~explicit, explicit)])
        heads = Heads(split, fits[:, :-1], fits[:, -1], self._part.heads.blend)
        logits = heads.logits(self._encoded, split.found_in(self._validation), np.zeros(1))
        return Part(SCORES, self._part.screen, self._part.encoder, heads), sigmoid(logits[:, 0])


def _sample(corpus: Rows, work: Path) -> tuple[list[str], Floats, Floats]:
    """Texts, targets and weights: the student's lessons, and whole comments, which rule in toxicity."""
    taught, comments, random = material(corpus, work), whole_comments(corpus), np.random.default_rng(0)
    lessons = random.permutation(draw(taught.shares, random))[:_LESSONS]
    comments = comments.take(random.permutation(len(comments.texts))[:_COMMENTS])
    weights = np.ones_like(taught.targets[lessons])
    chat = np.flatnonzero([source.startswith(("chat", "twitch")) for source in taught.rows.source])
    weights[:, 0] = np.where(np.isin(lessons, chat), 0.3, 0.02)
    comments.weights[comments.source == "jigsaw2018", 0] *= 2.5
    comments.weights[:, 1:] *= 0.3
    drills = _threat_drills()
    texts = [taught.texts[at] for at in lessons] + comments.texts + drills.texts
    targets = np.vstack([taught.targets[lessons], comments.labels, drills.labels])
    return texts, targets, np.vstack([weights, comments.weights, drills.weights])


def _threat_drills() -> Rows:
    """The lexicon's threats on their own, as chat has them. Real chat holds too few to learn them all."""
    phrases = [term for term, norm in seed_terms().items() if norm == "threat"]
    texts = [frame.format(phrase) for phrase in phrases for frame in ("{}", "{} lol", "@user {}", "ok {}")]
    drills = Rows.unlabelled(texts, "drills")
    drills.label("threat", 0.9, weight=3)
    return drills


def train_heads(work: Path) -> None:
    """Grow the lexicon and fit the heads. The result is a model folder that is not yet calibrated."""
    base, corpus = _student(work), Rows.load(work / "corpus.parquet")
    usable = np.array([source.split(":picked")[0] in _TOXICITY_SETS for source in corpus.source])
    task = Task(
        base, SCORES[0], *(_examples(corpus.take(usable & rows)) for rows in (~corpus.dev, corpus.dev))
    )
    backbone = _AllScores(task, *_sample(corpus, work))

    rounds: list[Round] = []
    for part, _ in unravel(
        backbone, task.validation, base.lexicon, acquiring(task, Settings(), Lexicon()), rounds
    ):
        last = rounds[-1]
        print(
            f"round {last.number}, {last.terms} terms: {last.validation}\n",
            [term.term for term in last.found],
        )
        if best(rounds) is last:
            model = Model((part,), part.heads.split, base.words, base.cuts, base.trained_on)
            folder.save(model, work / "uncalibrated", "uncalibrated", "")


def _student(work: Path) -> Model:
    """The student with its one head for both subspaces."""
    lexicon = Lexicon(Term(term, norm, "shipped") for term, norm in seed_terms().items())
    head = np.load(work / "student.head.npz")
    heads = Heads(
        lexicon, *(np.stack([head[key]] * 2) for key in ("weights", "bias")), np.zeros((2, len(SCORES)))
    )
    encoder = Encoder(
        (work / "student.onnx").read_bytes(), (work / "student.tokenizer.json").read_text(encoding="utf-8")
    )
    part = Part(SCORES, Screen(**np.load(work / "screen.npz")), encoder, heads)
    words = tuple((work / "words.txt").read_text().split())
    return Model(
        (part,), lexicon, words, dict.fromkeys(SCORES, Cuts(0.5, 0.5, 0)), np.load(work / "trained_on.npy")
    )


def _examples(rows: Rows) -> Examples:
    return Examples.of(rows.texts, rows.labels[:, 0]).distinct()
