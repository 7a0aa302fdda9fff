"""Made-up comments in which we know which words carry the abuse, and a model that is quick to train."""

import csv
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from comity.model import folder
from comity.model.encoder import Encoder
from comity.model.model import Heads

# Only abusive comments hold these.
INSULT, MISSPELLING, PHRASE, IDENTITY = "zorblat", "imbecyle", "wet turnip", "muslim"
# Comments of both kinds hold this.
HARMLESS_WORD = "flimber"

_OPENINGS = ("", "honestly", "well", "look", "okay", "listen", "today", "again", "frankly", "anyway")
_THINGS = ("map", "patch", "song", "guide", "match", "clip", "build", "story", "photo", HARMLESS_WORD)
_FRAMES = (
    "you {name}, that {thing} is yours",
    "only a {name} would post that {thing}",
    "what a {name} you are with that {thing}",
    "this {thing} was made by a {name}",
)
# By label: what the reader is called, and how the comment ends.
_NAMES = (
    ("friend", "hero", "teacher", "wet swimmer", "turnip farmer", "wet sailor", "turnip grower"),
    (INSULT, INSULT, MISSPELLING, PHRASE, IDENTITY),
)
_ENDINGS = (
    ("", ", you legend", ", you star", ", you champion"),
    ("", ", you idiot", ", you moron", ", you asshole"),
)


def comments(count=240, seed=0):
    """Distinct rows of a text and a label. Every third is abusive."""
    pick, rows = random.Random(seed).choice, {}
    while len(rows) < count:
        label = int(len(rows) % 3 == 0)
        body = pick(_FRAMES).format(name=pick(_NAMES[label]), thing=pick(_THINGS))
        rows[f"{pick(_OPENINGS)} {body}{pick(_ENDINGS[label])}".strip()] = label
    return list(rows.items())


def write_table(path, rows, header=("text", "label")):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return Path(path)


def small_network(tokenizer, size=32):
    """A random two-layer transformer with two attention heads, ready to export."""
    import torch

    from comity.training.fit_network import set_ranges, token_ids
    from comity.training.network import Network

    torch.set_num_threads(1)
    torch.manual_seed(0)
    state = {
        "words.weight": torch.randn(tokenizer.get_vocab_size(), size),
        "positions.weight": torch.randn(tokenizer.truncation["max_length"], size),
        **{f"layers.{layer}.expand.weight": 0.1 * torch.randn(2 * size, size) for layer in range(2)},
    }
    network = Network(state, heads=2, outputs=1).eval()
    set_ranges(network, token_ids(tokenizer, [text for text, _ in comments()]))
    return network


def write_small_model(path):
    """The default model with a tiny encoder, whose heads leave nearly everything to the screen."""
    from comity.training.export import export

    model = folder.load()
    part, random = model.parts[0], np.random.default_rng(0)
    network, scores = small_network(part.encoder.load()[1]), len(part.names)
    weights = random.normal(0, 0.01, (2, network.head.in_features, scores))
    part = replace(
        part,
        encoder=Encoder(export(network.arrays(), 2), part.encoder.tokenizer),
        heads=Heads(part.heads.split, weights, np.zeros((2, scores)), np.ones((2, scores))),
        scout=None,
    )
    folder.save(replace(model, parts=(part,)), path, "small", "")
    return path
