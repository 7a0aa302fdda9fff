"""Texts on which one network learns to imitate another. They need no labels, so a third are varied."""

from random import Random

import numpy as np

from comity.model.arrays import sigmoid
from comity.model.screen import Screen
from comity.training.backbones.refit import screen_logits
from recipe.augment import buried, misspelt, pool
from recipe.rows import COLUMN, COMMENT_SETS, Rows

_MOST_WORDS = 115
_DANGERS = [COLUMN["threat"], COLUMN["self_harm"]]


def exercises(corpus: Rows, screen: Screen, count: int) -> list[str]:
    """About `count` texts from the train rows. Those that the screen doubts are drawn most often."""
    random, generator, train = Random(0), np.random.default_rng(0), corpus.take(~corpus.dev)
    varied = pool(train.take(np.arange(0, len(train.texts), 6)))
    rows = Rows.join([train, varied.take(varied.source == "variation")])
    screened = sigmoid(screen_logits(screen, rows.texts))
    heat, sizes = screened.max(axis=1), np.array([len(text.split()) for text in rows.texts])

    def drawn(shares: np.ndarray, size: int) -> list[str]:
        return [rows.texts[at] for at in generator.choice(len(shares), size, p=shares / shares.sum())]

    texts = drawn(_shares(rows.source, heat, sizes), count)
    harmless = [rows.texts[at] for at in np.flatnonzero((heat < 0.03) & (sizes > 4) & (sizes < 45))]
    worth_burying = ((sizes > 2) & (sizes < 16)) * (0.05 + heat + 6 * screened[:, _DANGERS].max(axis=1))
    hidden = [buried(text, harmless, random) for text in drawn(worth_burying.astype(float), count // 14)]
    return [_varied(text, texts, random) for text in texts] + hidden


def _shares(source: np.ndarray, heat: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    shares = np.where(heat > 0.05, 1, 0.25)
    shares[np.isin(source, (*COMMENT_SETS, "dynahate"))] *= 2
    shares[source == "variation"] *= 1.5
    shares[[name.startswith("chat:") for name in source]] *= 0.6
    shares[["written" in name or name in ("chat_picked", "twitch_model_labelled") for name in source]] = 2
    return shares * np.where(sizes > 50, 0.45, sizes > 0)


def _varied(text: str, others: list[str], random: Random) -> str:
    words, other, lot = text.split(), random.choice(others).split()[:_MOST_WORDS], random.random()
    if len(words) > _MOST_WORDS and random.random() < 0.7:
        words = words[random.randrange(len(words) - 30) :]
    words = words[:_MOST_WORDS]
    cut = random.randrange(len(words))
    if lot < 0.12:
        for _ in range(1 + len(words) // 10):
            words[random.randrange(len(words))] = random.choice(other)
    elif lot < 0.18:
        words[cut + 1 :] = other[random.randrange(len(other)) :]
    elif lot < 0.24:
        words = words[cut : random.randint(cut + 1, len(words))]
    elif lot < 0.27 and len(words) > 1:
        del words[cut]
    return misspelt(" ".join(words), random) if random.random() < 0.08 else " ".join(words)
