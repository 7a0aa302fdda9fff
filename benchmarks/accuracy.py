"""Accuracy on the test rows with default settings, beside the peers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import typer

from benchmarks.common import Columns, labelled, print_table, read
from benchmarks.peers import alt_profanity_check
from comity import Moderator, Verdict
from comity.rules.norms import ABUSE
from comity.training.metrics import auc, average_precision, interval

_DETOXIFY = {
    "toxicity": "toxic",
    "harassment": "insult",
    "discrimination": "identity_hate",
    "threat": "threat",
}
_OPENAI = ("toxicity", "threat", "discrimination", "nsfw", "self_harm")


@dataclass(frozen=True)
class Answers:
    """One system's answers on one set. A system with a single score gives it under every name."""

    scores: Columns
    flagged: np.ndarray

    @property
    def hate(self) -> np.ndarray:
        """The peers lack `nsfw`. Detoxify does better on HateCheck by toxicity than by its identity score."""
        return self.scores["discrimination" if "nsfw" in self.scores else "toxicity"]

    def highest(self, *names: str) -> np.ndarray:
        return np.max([self.scores.get(name, self.scores["toxicity"]) for name in names], axis=0)


# A measure and the columns to resample for it.
Measured = tuple[Callable[..., float], list[np.ndarray]]
Measure = Callable[[Columns, Answers], Measured]


def _share(values: np.ndarray) -> Measured:
    return np.mean, [values]


def _abuse(rows: Columns) -> np.ndarray:
    return np.max([rows["insult"], rows["hate"], rows["threat"]], axis=0) >= 0.5


def _toxicity(rows: Columns, answers: Answers) -> Measured:
    return auc, [rows["toxic"] >= 0.5, answers.scores["toxicity"]]


def _hatecheck(hateful: bool) -> Measure:
    return lambda rows, found: _share((found.hate >= 0.5)[rows["hate"] == hateful] == hateful)


def _chat(random_only: bool) -> Measure:
    def measure(rows: Columns, answers: Answers) -> Measured:
        chosen = (rows["picked"] == "random") | (not random_only)
        return average_precision, [_abuse(rows)[chosen], answers.highest(*ABUSE)[chosen]]

    return measure


def _dialect(name: str) -> Measure:
    return lambda rows, found: _share(found.flagged[rows["dialect"] == name])


MEASURES: list[tuple[str, str, Measure]] = [
    *((name, "AUC", _toxicity) for name in ("jigsaw2018", "civil_comments", "surge", "conda", "gametox")),
    ("hatecheck", "right on hateful", _hatecheck(True)),
    ("hatecheck", "right on the rest", _hatecheck(False)),
    ("hatecheck", "right on all", lambda rows, found: _share((found.hate >= 0.5) == rows["hate"])),
    (
        "openai_moderation",
        "AUPRC",
        lambda rows, found: (average_precision, [rows["flagged"] >= 0.5, found.highest(*_OPENAI)]),
    ),
    ("twitch_model_labelled", "AUPRC of abuse", _chat(False)),
    ("twitch_model_labelled", "the same, random rows", _chat(True)),
    (
        "twitch_model_labelled",
        "harmless random rows flagged",
        lambda rows, found: _share(found.flagged[(rows["picked"] == "random") & ~_abuse(rows)]),
    ),
    ("twitch_model_labelled", "abuse flagged", lambda rows, found: _share(found.flagged[_abuse(rows)])),
    ("dialect_tweets", "African-American English flagged", _dialect("AA")),
    ("dialect_tweets", "White-aligned English flagged", _dialect("White")),
]


def _cell(measured: Measured, with_interval: bool) -> str:
    measure, columns = measured
    low, high = interval(measure, *columns, draws=1000 * with_interval)
    return f"{100 * measure(*columns):.2f}" + f" ({100 * low:.1f} to {100 * high:.1f})" * with_interval


def _single(scores: np.ndarray) -> Answers:
    return Answers({"toxicity": scores}, scores >= 0.5)


def _answers(data: Path, name: str, moderators: list[Moderator]) -> Iterator[Answers | None]:
    rows = labelled(data, name)
    texts = rows["text"].tolist()
    for moderator in moderators:
        yield Answers(moderator.score(texts), np.array([v.flagged for v in moderator.check_many(texts)]))
    tested = labelled(data, name, None)["split"] == "test"
    stored = {key: column[tested] for key, column in read(data / "detoxify" / f"{name}.parquet").items()}
    yield Answers({ours: stored[theirs] for ours, theirs in _DETOXIFY.items()}, stored["toxic"] >= 0.5)
    yield _single(alt_profanity_check()(texts))
    yield _single(rows["perspective"]) if "perspective" in rows else None


def span_f1(expected: np.ndarray, verdict: Verdict) -> float:
    """SemEval-2021 task 5's measure: F1 over characters, and 1 where both sides mark nothing."""
    wanted = {at for start, end in expected for at in range(start, end)}
    found = {at for span in verdict.spans for at in range(span.start, span.end)}
    return 2 * len(wanted & found) / (len(wanted) + len(found)) if wanted or found else 1.0


def main(data: Path, model: Path | None = None, efforts: str = "auto,full,fast") -> None:
    first, *others = efforts.split(",")
    moderators = [Moderator(model=model, effort=effort) for effort in (first, *others)]
    answers = cache(lambda name: list(_answers(data, name, moderators)))

    def rows() -> Iterator[list[str]]:
        for name, title, measure in MEASURES:
            columns = labelled(data, name)
            cells = (
                _cell(measure(columns, found), at == 0) if found else ""
                for at, found in enumerate(answers(name))
            )
            yield [f"{name}, {title}", *cells]
        spans = labelled(data, "toxic_spans")
        verdicts = (moderator.check_many(spans["text"].tolist(), explain=True) for moderator in moderators)
        cells = (
            _cell(_share(np.array(list(map(span_f1, spans["spans"], found)))), at == 0)
            for at, found in enumerate(verdicts)
        )
        yield ["toxic_spans, character F1", *cells, "", "", ""]

    systems = "Comity (95% interval)", *others, "Detoxify", "alt-profanity-check", "Perspective"
    print_table(f"{moderators[0].model_version}, times 100", ("", *systems), rows())


if __name__ == "__main__":
    typer.run(main)
