"""The default backbone: a new screen and new heads on an encoder that stays as it is. It needs no PyTorch."""

from collections.abc import Sequence

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.model.arrays import Floats, largest, sigmoid
from comity.model.encoder import Encoded, Encoder
from comity.model.model import Heads, Part
from comity.model.screen import Features, Screen
from comity.text.batch import SEPARATOR, batches
from comity.training.backbones import Task
from comity.training.calibration import calibrate
from comity.training.examples import Examples
from comity.training.fit_screen import fit_screen
from comity.training.logistic import fit_logistic, log_loss, with_ones

_PULLS = (100.0, 10.0, 1.0)
# How much harder a subspace's head is held to the head for all texts.
_SUBSPACE_PULL = 3


def row_weights(examples: Examples) -> Floats:
    """A repeated text counts for more, but cannot swamp the others."""
    return np.sqrt(examples.counts, dtype=np.float32)


def screen_logits(screen: Screen, folded: Sequence[str]) -> Floats:
    return np.concatenate([screen.logits(Features(SEPARATOR.join(batch))) for batch in batches(folded)])


def starting_point(task: Task) -> Part:
    """The base model's part for the score or, for a new score, for toxicity."""
    name = task.score if task.score in task.base.names else task.base.names[0]
    return task.base.part_for(name).column(name)


def refit_screen(task: Task) -> Screen:
    task.progress("Fitting the screen", 0, 1)
    train, start = task.train, starting_point(task).screen
    screen = fit_screen(train.texts, train.labels[:, None], row_weights(train), start=start, seed=task.seed)
    slope, bias = calibrate([screen_logits(screen, task.validation.texts)[:, 0]], task.validation.labels)
    return screen.rescaled(np.array([max(slope, 0.1)]), np.array([bias]))


def encode_all(encoder: Encoder, folded: Sequence[str], task: Task | None = None) -> Encoded:
    """The features of any number of texts, without their tokens."""
    features, firsts, done, windows = [], [], 0, 0
    for batch in batches(folded, 60_000):
        encoded = encoder.encode(batch)
        features.append(encoded.features)
        firsts.append(encoded.firsts + windows)
        done, windows = done + len(batch), windows + len(encoded.features)
        if task:
            task.progress("Encoding", done, len(folded))
    return Encoded([], np.concatenate(firsts), np.concatenate(features), [])


def worst_windows(encoded: Encoded, head: Floats) -> Floats:
    """For each text, the features of the window that a head scores highest, and a 1 for the bias."""
    logits = encoded.features @ head[:-1]
    owners = np.arange(len(encoded.firsts)).repeat(encoded.sizes)
    return with_ones(encoded.features[np.lexsort((-logits, owners))[encoded.firsts]])


def encoder_and_head(part: Part) -> tuple[Encoder, Floats]:
    """A part's encoder and the mean of its two heads, with the bias last."""
    return part.encoder, np.append(part.heads.weights.mean(axis=0), part.heads.bias.mean())


class Refit:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._encoder, prior = self._start(task)
        self._screen = refit_screen(task)
        self._screened = screen_logits(self._screen, task.validation.texts)
        self._validation = encode_all(self._encoder, task.validation.texts, task)
        self._inputs = worst_windows(encode_all(self._encoder, task.train.texts, task), prior)
        self._weights = row_weights(task.train)
        task.progress("Fitting the heads", 0, 1)
        # Most of what the user's labels change is the scale and the base rate, which must come cheaply.
        slope, bias = calibrate([self._inputs @ prior], task.train.labels, self._weights)
        prior = np.append(prior[:-1] * slope, prior[-1] * slope + bias)
        fits = {
            pull: fit_logistic(self._inputs, task.train.labels, self._weights, prior, pull) for pull in _PULLS
        }
        self._pull = min(fits, key=lambda pull: log_loss(self._logits(fits[pull]), task.validation.labels))
        self._shared = fits[self._pull]

    def _start(self, task: Task) -> tuple[Encoder, Floats]:
        """The encoder, and a head on it to start from."""
        return encoder_and_head(starting_point(task))

    def _logits(self, head: Floats) -> Floats:
        return largest(self._validation.features @ head[:-1], self._validation.firsts) + head[-1]

    def fit(self, split: Lexicon) -> tuple[Part, Floats]:
        train, labels = self._task.train, self._task.validation.labels
        in_train, in_validation = split.found_in(train.texts), split.found_in(self._task.validation.texts)
        pull = self._pull * _SUBSPACE_PULL
        fits = np.stack([
            fit_logistic(self._inputs[rows], train.labels[rows], self._weights[rows], self._shared, pull)
            for rows in (~in_train, in_train)
        ])  # fmt: skip
        logits = [np.where(in_validation, self._logits(fits[1]), self._logits(fits[0])), self._screened[:, 0]]
        shared = calibrate(logits, labels)
        slope, blend, bias = np.stack([
            calibrate([column[rows] for column in logits], labels[rows], prior=shared)
            for rows in (~in_validation, in_validation)
        ]).T  # fmt: skip
        fits *= slope.clip(0.01)[:, None]  # a negative slope would pick a text's best window
        heads = Heads(split, fits[:, :-1, None], (fits[:, -1] + bias)[:, None], blend[:, None])
        scores = sigmoid(heads.logits(self._validation, in_validation, self._screened))[:, 0]
        return Part((self._task.score,), self._screen, self._encoder, heads), scores
