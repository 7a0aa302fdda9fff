"""Step 9: teach a tiny network to foretell the finished model. Two cores are enough."""

from pathlib import Path
from random import Random

import numpy as np
import torch

from comity.model import folder
from comity.model.arrays import Floats, sigmoid
from comity.model.model import Model, Part
from comity.model.scorer import Scorer
from comity.rules.norms import SCORES
from comity.text.batch import batches
from comity.training.backbones.refit import screen_logits
from comity.training.export import export, recover
from comity.training.fit_network import Lessons, fit_network, set_ranges, token_ids
from comity.training.network import Network
from recipe.augment import buried, pieces
from recipe.lessons import draw, material, softened, whole_comments
from recipe.norms import norm_rows
from recipe.progress import reporter
from recipe.rows import COLUMN, COMMENT_SETS, EMPHASIS, Rows

_BURIED = 130_000
_SIZE, _INNER, _LAYERS, _HEADS = 128, 256, 2, 2
# How many texts of each kind the finished model scores for the scout, of those that pass the screen.
_SAMPLES = {
    ("chat:",): 50_000,
    COMMENT_SETS: 36_000,
    ("toxic_spans",): 8_000,
    ("dynahate", "cad", "edos", "measuring_hate", "hate", "davidson", "written:id", "written:per"): 25_000,
}


def train_scout(work: Path, model: Path = folder.DEFAULT) -> None:
    """Train on the teacher's scores, then on the model's, then add whole comments and buried attacks."""
    torch.manual_seed(0)
    finished, corpus = folder.load(model), Rows.load(work / "corpus.parquet")
    part, random = finished.parts[0], np.random.default_rng(0)
    tokenizer, network, dev = part.encoder.load()[1], _untrained(part), corpus.take(corpus.dev)
    on_step = reporter(network, dev, token_ids(tokenizer, dev.texts), times=2)

    def fit(lessons: Lessons, shares: Floats, epochs: int, rate: float) -> None:
        order = np.concatenate([random.permutation(draw(shares, random)) for _ in range(epochs)])
        fit_network(network, lessons, order, rate=rate, batch_size=256, on_step=on_step)

    taught = material(corpus, work)
    ids = token_ids(tokenizer, taught.texts)
    fit(Lessons(ids, softened(taught.targets), taught.weights), taught.shares, 2, 2e-3)
    texts = _sample(finished, corpus, random)
    own = _foretold(part, texts)
    fit(own, np.ones(len(own.ids)), 4, 1.2e-3)
    comments, hidden = _comments(part, whole_comments(corpus)), _buried(part, texts, own)
    fit(*_mixed((own, 0.8), (comments, 0.8)), 2, 1.5e-3)
    fit(*_mixed((own, 1), (comments, 0.7), (hidden, 1)), 1, 1.2e-3)

    set_ranges(network, [own.ids[at] for at in random.permutation(len(own.ids))[:512]])
    arrays = network.arrays()
    graph = np.frombuffer(export(arrays, _HEADS), np.uint8)
    np.savez(work / "scout.npz", graph=graph, weights=arrays["head.weight"].T, bias=arrays["head.bias"])


def _untrained(part: Part) -> Network:
    """Its words and positions are the encoder's, along the axes on which words differ most."""
    arrays, _ = recover(part.encoder.graph)
    words, positions = (torch.tensor(arrays[f"{name}.weight"]) for name in ("words", "positions"))
    words -= words.mean(dim=0)
    axes = torch.linalg.svd(words, full_matrices=False).Vh[:_SIZE].T
    axes *= 0.15 / (words @ axes).std()
    state = {"words.weight": words @ axes, "positions.weight": positions @ axes}
    for layer in range(_LAYERS):
        state[f"layers.{layer}.expand.weight"] = torch.nn.Linear(_SIZE, _INNER).weight.detach()
    return Network(state, _HEADS, len(SCORES), dropout=0)


def _sample(model: Model, corpus: Rows, random: np.random.Generator) -> list[str]:
    scorer, texts = Scorer(model, "auto", dict.fromkeys(SCORES[3:], 1)), norm_rows(corpus)[0].texts
    for sources, count in _SAMPLES.items():
        rows = np.flatnonzero(~corpus.dev & [source.startswith(sources) for source in corpus.source])
        cut = (pieces(corpus.texts[at]) or [""] for at in random.permutation(rows)[: 4 * count])
        drawn = [own[random.integers(len(own))] for own in cut]
        passed = np.flatnonzero(scorer.passes(screen_logits(model.parts[0].screen, drawn)))
        texts += [drawn[at] for at in passed[:count]]
    return texts


def _foretold(part: Part, texts: list[str]) -> Lessons:
    """The part's scores for each text's first window and, where it is toxic, the salience of its tokens."""
    scores, salience = [], []
    for batch in batches(texts):
        encoded = part.encoder.encode(batch, offsets=True)
        logits = part.heads.blended(
            encoded, part.heads.split.found_in(batch), screen_logits(part.screen, batch)
        )
        scores += list(sigmoid(logits[encoded.firsts]))
        salience += [encoded.salience[at] for at in encoded.firsts]
    marks = {at: tokens for at, tokens in enumerate(salience) if scores[at][0] > 0.2}
    ids = token_ids(part.encoder.load()[1], texts)
    return Lessons(ids, softened(np.array(scores)), np.tile(EMPHASIS, (len(ids), 1)), marks)


def _fitting(part: Part, texts: list[str], targets: Floats, weights: Floats) -> Lessons:
    """Lessons from those of the texts that fit a window. They share one row of weights."""
    tokenizer = part.encoder.load()[1]
    ids = token_ids(tokenizer, texts)
    fit = np.flatnonzero([len(own) < tokenizer.truncation["max_length"] for own in ids])
    return Lessons([ids[at] for at in fit], targets[fit], np.tile(weights, (len(fit), 1)))


def _comments(part: Part, comments: Rows) -> Lessons:
    """More lessons in toxicity. Of the plainly harmless comments, a third will do."""
    screened = sigmoid(screen_logits(part.screen, comments.texts)[:, 0])
    lots = np.random.default_rng(0).random(len(screened))
    comments = comments.take((screened > 0.01) | (comments.labels[:, 0] > 0.05) | (lots < 0.3))
    weights = np.zeros_like(EMPHASIS)
    weights[0], weights[[COLUMN["harassment"], COLUMN["discrimination"]]] = 4, 0.3
    return _fitting(part, comments.texts, softened(comments.labels.clip(0.001, 0.999)), weights)


def _buried(part: Part, texts: list[str], own: Lessons) -> Lessons:
    """Sentences in harmless text, with their own scores. A fifth are harmless, so burying is no sign."""
    random, generator = Random(0), np.random.default_rng(0)
    sizes, highest = np.array([len(text.split()) for text in texts]), own.targets.max(axis=1)
    harmless = [texts[at] for at in np.flatnonzero((highest < 0.2) & (sizes > 8) & (sizes < 45))]
    breaks = {name: own.targets[:, at] > 0.7 for name, at in COLUMN.items()}
    chosen = np.concatenate([
        generator.choice(np.flatnonzero(rows & (sizes > 2) & (sizes < 16)), int(_BURIED * share))
        for rows, share in (
            (breaks["harassment"], 0.25),
            (breaks["discrimination"], 0.25),
            (breaks["threat"], 0.17),
            (breaks["self_harm"], 0.05),
            (own.targets[:, COLUMN["nsfw"] :].max(axis=1) > 0.7, 0.08),
            (highest < 0.35, 0.2),
        )
    ])  # fmt: skip
    # People who rate a whole comment's toxicity do weigh how much of it is rude.
    weights = np.append(0.1, EMPHASIS[1:]).astype(np.float32)
    return _fitting(
        part, [buried(texts[at], harmless, random) for at in chosen], own.targets[chosen], weights
    )


def _mixed(*kinds: tuple[Lessons, float]) -> tuple[Lessons, Floats]:
    """The lessons together, and how often an epoch shows each. Only the first kind has marks."""
    lessons = Lessons(
        [ids for kind, _ in kinds for ids in kind.ids],
        np.vstack([kind.targets for kind, _ in kinds]),
        np.vstack([kind.weights for kind, _ in kinds]),
        kinds[0][0].marks,
    )
    return lessons, np.concatenate([np.full(len(kind.ids), share) for kind, share in kinds])
