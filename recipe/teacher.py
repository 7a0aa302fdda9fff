"""Step 2: fine-tune a large model on the labels, then let it score the student's pool."""

from pathlib import Path

import numpy as np
import torch

from comity.rules.norms import SCORES
from comity.training.fit_network import Lessons, fit_network, predict, token_ids
from comity.training.network import Network
from recipe.augment import pool
from recipe.base import load_base
from recipe.lessons import draw
from recipe.progress import reporter
from recipe.rows import COMMENT_SETS, EMPHASIS, TEACHER_STEP, Rows

_TOKENS = 256


def train_teacher(
    work: Path, base: str = "FacebookAI/roberta-large", epochs: int = 2, rate: float = 2e-5
) -> None:
    """Train the teacher and store its scores."""
    torch.manual_seed(0)
    corpus = Rows.load(work / "corpus.parquet")
    state, heads, tokenizer = load_base(base)
    tokenizer.enable_truncation(_TOKENS)
    state["positions.weight"] = state["positions.weight"][:_TOKENS]
    network = Network(state, heads, len(SCORES))

    random = np.random.default_rng(0)
    shares = _shares(corpus)
    used, order = np.unique(
        np.concatenate([random.permutation(draw(shares, random)) for _ in range(epochs)]), return_inverse=True
    )
    train, dev = corpus.take(used), corpus.take(corpus.dev)
    lessons = Lessons(token_ids(tokenizer, train.texts), train.labels, train.weights * EMPHASIS)
    on_step = reporter(network, dev, token_ids(tokenizer, dev.texts))
    fit_network(network, lessons, order, rate=rate, batch_size=256, on_step=on_step)
    torch.save(network.state_dict(), work / "teacher.pt")

    logits = predict(network, token_ids(tokenizer, pool(corpus).texts))
    np.savez_compressed(
        work / "teacher.npz", logits=np.rint(logits.clip(-9, 9).T / TEACHER_STEP).astype(np.int8)
    )


def _shares(corpus: Rows) -> np.ndarray:
    """How often an epoch shows each row."""
    easy = corpus.labels.max(axis=1) < 0.03
    shares = np.ones(len(easy))
    shares[easy & np.isin(corpus.source, COMMENT_SETS)] = 0.6
    shares[np.isin(corpus.source, ("davidson", "hatexplain", "toxic_spans", "sms_spam"))] = 0.4
    shares[np.isin(corpus.source, ("twitch_model_labelled", "chat_model_written", "dynahate"))] = 1.5
    shares[np.isin(corpus.source, ("written:norms", "written:languages"))] = 2
    unlabelled = np.array([source.startswith("chat:") for source in corpus.source])
    shares[unlabelled] = 0.08 * easy[unlabelled]
    return shares * ~corpus.dev
