"""Training rows, and the letter codes in which our own labels are written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from comity.rules.norms import SCORES

OWN_DATA = Path(__file__).parent / "data"
COLUMN = {name: index for index, name in enumerate(SCORES)}
COMMENT_SETS = ("jigsaw2018", "civil_comments")
CODES = dict(zip("PITHXSDLOCBAK", SCORES[2:], strict=True))
# How much each score weighs in the loss.
EMPHASIS = np.array(
    [{"toxicity": 3, "discrimination": 2, "harassment": 1.5}.get(s, 1) for s in SCORES], np.float32
)
# The teacher's logits are stored as bytes, in steps of this size.
TEACHER_STEP = 0.1
_TABLES = ("labels", "weights", "known", "guesses")


@dataclass
class Rows:
    """Texts with a label and a weight for each score.

    `known` tells real labels from weak guesses, and `guesses` keeps an earlier teacher's scores, or NaN.
    `spans` holds character ranges where a set marks them.
    """

    texts: list[str]
    source: np.ndarray
    dev: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    known: np.ndarray
    guesses: np.ndarray
    spans: list[list[list[int]] | None]

    @classmethod
    def unlabelled(cls, texts: list[str], source: str, dev: Sequence[bool] | bool = False) -> "Rows":
        shape = len(texts), len(SCORES)
        numbers = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, bool)
        guesses = np.full(shape, np.nan, np.float32)
        flags = np.broadcast_to(dev, len(texts)).copy()
        return cls(texts, np.full(len(texts), source, object), flags, *numbers, guesses, [None] * len(texts))

    def label(self, score: str, values: np.ndarray | float, weight: float = 1) -> None:
        """Set a score's labels wherever `values` is not NaN."""
        values = np.broadcast_to(values, len(self.texts))
        at = ~np.isnan(values), COLUMN[score]
        self.labels[at], self.weights[at], self.known[at] = values[at[0]], weight, True

    def take(self, chosen: np.ndarray) -> "Rows":
        at = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Rows(
            *([part[i] for i in at] if isinstance(part, list) else part[at] for part in vars(self).values())
        )

    @classmethod
    def join(cls, parts: Iterable["Rows"]) -> "Rows":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(
            *([x for p in f for x in p] if isinstance(f[0], list) else np.concatenate(f) for f in fields)
        )

    def save(self, path: Path) -> None:
        columns = {"texts": self.texts, "source": self.source, "dev": self.dev, "spans": self.spans}
        for name in _TABLES:
            columns |= {f"{name}.{score}": getattr(self, name)[:, at] for score, at in COLUMN.items()}
        pq.write_table(pa.table(columns), path, compression="zstd", compression_level=12)

    @classmethod
    def load(cls, path: Path) -> "Rows":
        table = pq.read_table(path)
        numbers = (
            np.stack([table[f"{name}.{score}"].to_numpy() for score in SCORES], axis=1) for name in _TABLES
        )
        flags = table["source"].to_numpy(), table["dev"].to_numpy()
        return cls(table["texts"].to_pylist(), *flags, *numbers, table["spans"].to_pylist())


def decode(codes: Sequence[str]) -> dict[str, np.ndarray]:
    """Labels from codes such as `PI?`: a letter is 1, or 0.5 with a question mark. R is mere rudeness."""
    values = {letter: np.zeros(len(codes), np.float32) for letter in [*CODES, "R"]}
    for row, code in enumerate(codes):
        for letter, doubt in re.findall(r"([A-Z])(\??)", code):
            values[letter][row] = 0.5 if doubt else 1
    labels = {score: values[letter] for letter, score in CODES.items()}
    return labels | {"toxicity": toxicity(labels, values["R"])}


def toxicity(labels: dict[str, np.ndarray], rude: np.ndarray | float = 0) -> np.ndarray:
    """The share of readers who would call a text toxic, as the comment sets use the word."""
    abuse = np.maximum.reduce([labels["harassment"], labels["discrimination"], labels["threat"]])
    return 1 - (1 - abuse) * (1 - 0.5 * labels["profanity"]) * (1 - 0.5 * rude) * (1 - 0.35 * labels["nsfw"])
