"""Our tables 5 to 7 and figure 5 of Moon et al. 2023, on moderated Twitch logs, CONDA and CAD."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from transformers import pipeline

from benchmarks.common import Columns, labelled, print_table
from comity import Message, Moderator
from comity.model.arrays import Floats, Indices
from comity.model.classifier import Classifier, Ids, InputEncoder
from comity.model.inputs import Inputs
from comity.text.digest import digest
from comity.training.chat.heads import f1, f1_scores, fit_heads
from comity.training.chat.history import Decision, History, recording
from comity.training.chat.learn import Settings, fit_classifier, removals, window_of
from comity.training.chat.lessons import Drawing, Lessons
from comity.training.chat.sampling import Negatives, Period, chances_of, draw, periods, split
from comity.training.chat.sources import chat_files, read_history

SEEDS = 42, 2023, 5555
_NORMS = Path(__file__).with_name("moon_norms.tsv")
_DRAWS: tuple[Negatives, ...] = "paper", "nearby"
_CONTEXTS = "none", "user", "event", "utterance", "first", "category", "rule"
_SIZES = 1, 5, 15, 25
_CAD_NORMS = {"person": "harassment", "identity": "discrimination", "affiliation": "incivility"}
_TABLE_5_EVENTS = 150
Scores = list[dict[str, float]]


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    history: History
    periods: list[Period]

    @property
    def removed(self) -> Indices:
        return np.sort(np.concatenate([period.removed for period in self.periods]))

    def with_only(self, rows: Indices) -> "Corpus":
        return replace(
            self, periods=[p._replace(removed=np.intersect1d(p.removed, rows)) for p in self.periods]
        )

    def sample(self, events: int) -> "Corpus":
        return self.with_only(np.random.default_rng(0).permutation(self.removed)[:events])


def twitch(data: Path) -> Corpus:
    """The labelled removals: all by people, and the first of each sampled text by bots."""
    norms = {int(line[:12], 16): tuple(line[13:].split()) for line in _NORMS.read_text().splitlines()}
    files = chat_files([data / "chat" / "moderated"], _note)
    history, rows, seen = read_history(files, Moderator(effort="fast"), _note), [], set()
    for by in ("person", "bot"):
        for row in history.removed_by(by).tolist():
            if (key := digest(history.said(row)[1])) in norms and (by == "person" or key not in seen):
                history.decisions[row] = history.decisions[row]._replace(norms=norms[key])
                rows.append(row)
                seen.add(key)
    return Corpus("Twitch", history, split(history, np.sort(rows)))


def conda(data: Path) -> Corpus:
    """A match is a stream, and a toxic line counts as removed at once. Whole matches go to each part."""
    table = labelled(data, "conda", None)
    table = {key: values[np.lexsort((table["seconds"], table["match"]))] for key, values in table.items()}
    part = np.random.default_rng(0).choice([0, 0, 0, 1, 2], table["match"].max() + 1)[table["match"]]
    return _corpus("CONDA", "Dota 2", table, {"toxic": "harassment"}, part)


def cad(data: Path) -> Corpus:
    """Our copy has no threads, so each comment stands alone."""
    table = labelled(data, "cad", None)
    count = len(table["text"])
    table |= {"match": np.arange(count), "player": np.zeros(count), "seconds": np.zeros(count)}
    return _corpus("CAD", None, table, _CAD_NORMS, (table["split"] == "dev") + 2 * (table["split"] == "test"))


def _corpus(name: str, category: str | None, table: Columns, norms: dict[str, str], part: Indices) -> Corpus:
    with recording() as recorder:
        for row, (match, player, text, time) in enumerate(
            zip(*(table[key].tolist() for key in ("match", "player", "text", "seconds")), strict=True)
        ):
            recorder.add(f"{match:06}", Message(str(player), text or ""), time, category)
            if broken := tuple(norm for column, norm in norms.items() if table[column][row] >= 0.5):
                recorder.decisions[row] = Decision("person", norms=broken)
        history = recorder.finish()
    return Corpus(name, history, periods(history, removals(history, True), part))


@cache
def _chances(corpus: Corpus, negatives: Negatives) -> Floats:
    """The paper's rule keeps away from every removal, sampled or not."""
    removed = corpus.removed if negatives == "nearby" else removals(corpus.history, True)
    return chances_of(corpus.history, removed, negatives)


def _lessons(corpus: Corpus, negatives: Negatives, inputs: Inputs, seed: int) -> Lessons:
    negatives = "paper" if corpus.name == "CAD" else negatives  # it has no streams to draw from
    chances = _chances(corpus, negatives)
    return Drawing(corpus.history, corpus.periods, negatives, chances, seed=seed).lessons(inputs)


@dataclass(frozen=True)
class _Remembering(InputEncoder):
    known: dict[Ids, Floats] = field(default_factory=dict)

    def run(self, ids: set[Ids]) -> dict[Ids, Floats]:
        self.known.update(super().run({row for row in ids if row not in self.known}))
        return self.known


class Trainer:
    """Trains as `comity train` does. A frozen encoder reads each input only once."""

    def __init__(self, settings: Settings) -> None:
        base = Moderator()
        self._settings, self._fold, self._frozen = settings, base.folder.fold_many, None
        self._fitted: dict[tuple[Corpus, Negatives, Inputs, int], Classifier] = {}
        if not settings.encoder:
            self._frozen = _Remembering(encoder := base.model.parts[0].encoder, window_of(encoder))
        elif settings.epochs == 0:
            pretrained = settings.pretrained()
            self._frozen = _Remembering(pretrained.export(), pretrained.tokens)

    def scores(
        self, corpus: Corpus, negatives: Negatives, inputs: Inputs, on: Corpus | None = None
    ) -> Scores:
        """For each seed, the F1 of each classifier on the test part, or on that of another corpus."""
        return [
            f1_scores(
                self._fit(corpus, negatives, inputs, seed),
                _lessons(on or corpus, negatives, inputs, seed),
                self._fold,
            )
            for seed in SEEDS
        ]

    def _fit(self, corpus: Corpus, negatives: Negatives, inputs: Inputs, seed: int) -> Classifier:
        if (key := (corpus, negatives, inputs, seed)) in self._fitted:
            return self._fitted[key]
        lessons, settings = _lessons(*key), replace(self._settings, seed=seed)
        if not self._frozen:
            return fit_classifier(settings.pretrained(), inputs, lessons, self._fold, settings)
        return self._fitted.setdefault(key, fit_heads(self._frozen, inputs, lessons, self._fold))


def _cell(values: Iterable[float]) -> str:
    found = np.array(list(values))
    return "-" if np.isnan(found).any() else f"{found.mean():.2f} ± {found.std():.2f}"


def _of(scores: Scores, name: str = "all") -> str:
    return _cell(one.get(name, np.nan) for one in scores)


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _flaggers() -> dict[str, Callable[[list[str]], Iterable[bool]]]:
    moderator, peer = Moderator(), pipeline("text-classification", "unitary/toxic-bert", top_k=None)

    def detoxify(texts: list[str]) -> Iterable[bool]:
        found = peer(texts, batch_size=16, truncation=True)
        return (any(one["label"] == "toxic" and one["score"] >= 0.5 for one in row) for row in found)

    return {
        "Comity, default rules": lambda texts: (verdict.flagged for verdict in moderator.check_many(texts)),
        "Comity, `toxicity` from 0.5": lambda texts: moderator.score(texts)["toxicity"] >= 0.5,
        "Detoxify, from 0.5": detoxify,
    }


def table_5(corpus: Corpus, flaggers: dict[str, Callable[[list[str]], Iterable[bool]]], events: int) -> None:
    history, abuse = corpus.history, {"harassment", "threat", "discrimination"}
    abusive = [row for row in corpus.removed.tolist() if abuse & set(history.decisions[row].norms)]
    corpus = corpus.with_only(np.array(abusive)).sample(events)
    whole = Period(corpus.removed, np.sort(np.concatenate([period.kept for period in corpus.periods])))
    drawn = {
        how: [
            np.append(
                whole.removed,
                draw(history, whole, _chances(corpus, how), how, 1, np.random.default_rng(seed)),
            )
            for seed in SEEDS
        ]
        for how in _DRAWS
    }
    text_of = {row: history.said(row)[1] for runs in drawn.values() for row in np.concatenate(runs).tolist()}
    texts, count, rows = (
        sorted(set(text_of.values()), key=lambda text: (len(text), text)),
        len(whole.removed),
        [],
    )
    yes = np.arange(2 * count) < count
    for name, flagger in flaggers.items():
        flagged = dict(zip(texts, flagger(texts), strict=True))
        for how, runs in drawn.items():
            said = [np.array([flagged[text_of[row]] for row in run.tolist()]) for run in runs]
            measures = [(one[yes].sum() / max(one.sum(), 1), one[yes].mean(), f1(yes, one)) for one in said]
            rows.append((name, how, *map(_cell, zip(*measures, strict=True))))
    title = (
        f"Table 5, {corpus.name}: {count} events of harassment or discrimination, and as many other messages"
    )
    print_table(title, ("Model", "Negatives", "Precision", "Recall", "F1"), rows)


def table_6(trainer: Trainer, corpus: Corpus, groups: bool) -> None:
    lessons = _lessons(corpus, "paper", Inputs(), SEEDS[0])
    names = lessons.names if groups else lessons.names[:1]
    rows = []
    for how in _DRAWS:
        for context in _CONTEXTS:
            scores = trainer.scores(corpus, how, Inputs(context))
            rows.append((how, context, *(_of(scores, name) for name in names)))
    sizes = " / ".join(str(len(period.removed)) for period in corpus.periods)
    headings = (f"{name} ({count})" for name, count in zip(names, lessons.test.yes.sum(axis=0), strict=False))
    print_table(f"Table 6, {corpus.name}: {sizes} events", ("Negatives", "Input", *headings), rows)


def table_7(trainer: Trainer, chat: Corpus, reddit: Corpus, names: Iterable[str]) -> None:
    alone, context, rows = Inputs(), Inputs("utterance"), []
    for how in _DRAWS:
        columns = [
            trainer.scores(reddit, how, alone),
            trainer.scores(chat, how, alone, reddit),
            trainer.scores(chat, how, alone),
            trainer.scores(reddit, how, alone, chat),
            trainer.scores(chat, how, context, reddit),
            trainer.scores(chat, how, context),
        ]
        rows += [(how, name, *(_of(scores, name) for scores in columns)) for name in names]
    headings = "Negatives", "Category", "R", "T → R", "T", "R → T", "T → R, context", "T, context"
    print_table(f"Table 7: R is CAD and T is {chat.name}", headings, rows)


def figure_5(trainer: Trainer, corpus: Corpus) -> None:
    rows = (
        (how, context, *(_of(trainer.scores(corpus, how, Inputs(context, size))) for size in _SIZES))
        for how in _DRAWS
        for context in ("event", "utterance", "first")
    )
    title = f"Figure 5, {corpus.name}: F1 of all by messages of context, on {len(corpus.removed)} events"
    print_table(title, ("Negatives", "Input", *map(str, _SIZES)), rows)


def main(
    data: Path,
    encoder: Annotated[str | None, typer.Option(help="Fine-tune this Hugging Face encoder.")] = None,
    epochs: Annotated[int | None, typer.Option(min=0, help="For --encoder, the most. 0 freezes it.")] = None,
    events: Annotated[int, typer.Option(min=40, help="The most events from each corpus.")] = 800,
    figure_events: Annotated[int, typer.Option(min=40, help="The same for figure 5.")] = 250,
) -> None:
    trainer = Trainer(Settings(encoder=encoder, epochs=epochs))
    logs, game, reddit = (read(data).sample(events) for read in (twitch, conda, cad))
    print(
        "NormVio-RT is private. These figures come from other data and are not comparable with the paper's."
    )
    flaggers = _flaggers()
    for corpus in (logs, game):
        table_5(corpus, flaggers, _TABLE_5_EVENTS)
    for corpus in (logs, game):
        table_6(trainer, corpus, corpus is logs)
    table_7(trainer, logs, reddit, ("all", "hib", "discrimination"))
    table_7(trainer, game, reddit, ("all",))
    for corpus in (logs, game):
        figure_5(trainer, corpus.sample(figure_events))


if __name__ == "__main__":
    typer.run(main)
