"""Step 3: distil the teacher into a small network that trains with int8 rounding, and export it."""

import json
from pathlib import Path

import numpy as np
import torch
from tokenizers import Regex, Tokenizer, normalizers
from torch import Tensor

from comity.rules.norms import SCORES
from comity.training.export import export
from comity.training.fit_network import Lessons, fit_network, set_ranges, token_ids
from comity.training.network import Network
from recipe.base import load_base
from recipe.lessons import TEMPERATURE, draw, material, softened
from recipe.progress import reporter
from recipe.rows import Rows
from recipe.written import seed_terms

WINDOW, OVERLAP = 128, 24
_NEW_WORDS = 3000


def train_student(
    work: Path,
    base: str = "sentence-transformers/all-MiniLM-L6-v2",
    checkpoint: Path | None = None,
    epochs: int = 10,
    rate: float = 3e-4,
) -> None:
    """Train the student from BASE, or from a CHECKPOINT of it."""
    torch.manual_seed(0)
    state, heads, tokenizer = load_base(base, checkpoint)
    tokenizer = _with_our_words(tokenizer, state, (work / "words.txt").read_text().split())
    # "kys" is too rare in the data for the student to learn it by itself.
    spelled = normalizers.Replace(Regex(r"\bkys\b"), "kill yourself")
    tokenizer.normalizer = normalizers.Sequence([tokenizer.normalizer, spelled])
    tokenizer.enable_truncation(WINDOW, stride=OVERLAP)
    state["positions.weight"] = state["positions.weight"][:WINDOW]
    if "head.weight" in state:  # a checkpoint that pooled by the mean alone
        state["head.weight"] = (
            torch.cat([state["head.weight"], 0 * state["head.weight"]], dim=1) / TEMPERATURE
        )
    network = Network(state, heads, len(SCORES), dropout=0.05)

    corpus = Rows.load(work / "corpus.parquet")
    taught = material(corpus, work)
    targets = softened(taught.targets)
    lessons = Lessons(
        token_ids(tokenizer, taught.texts), targets, taught.weights, _marks(taught.rows, tokenizer)
    )
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(draw(taught.shares, random)) for _ in range(epochs)])
    set_ranges(network, [lessons.ids[at] for at in order[:256]])
    dev = corpus.take(corpus.dev)
    on_step = reporter(network, dev, token_ids(tokenizer, dev.texts))
    fit_network(network, lessons, order, rate=rate, batch_size=1024, on_step=on_step)

    arrays = network.arrays()
    (work / "student.onnx").write_bytes(export(arrays, heads))
    tokenizer.save(str(work / "student.tokenizer.json"), pretty=False)
    np.savez(work / "student.head.npz", weights=arrays["head.weight"].T, bias=arrays["head.bias"])


def _with_our_words(tokenizer: Tokenizer, state: dict[str, Tensor], words: list[str]) -> Tokenizer:
    """Give common chat words and terms a token each, starting from the mean of their pieces."""
    description = json.loads(tokenizer.to_str())
    vocabulary = description["model"]["vocab"]
    missing = [word for word in words if word not in vocabulary]
    terms = seed_terms()
    added = [word for rank, word in enumerate(missing) if rank < _NEW_WORDS or word in terms]
    table = state["words.weight"]
    rows = [table[tokenizer.encode(word, add_special_tokens=False).ids].mean(dim=0) for word in added]
    state["words.weight"] = torch.cat([table, torch.stack(rows)])
    vocabulary |= {word: index for index, word in enumerate(added, len(table))}
    return Tokenizer.from_str(json.dumps(description))


def _marks(rows: Rows, tokenizer: Tokenizer) -> dict[int, np.ndarray]:
    """For the rows that have spans, whether each token lies in one."""
    return {
        index: np.array(
            [
                any(low <= start < end <= high for low, high in spans)
                for start, end in tokenizer.encode(text).offsets
            ],
            np.float32,
        )
        for index, (text, spans) in enumerate(zip(rows.texts, rows.spans, strict=True))
        if spans is not None
    }
