"""Our tables 5 to 7 and figure 5 of Moon et al. 2023, on moderated Twitch logs, CONDA and CAD."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.common import print_table
from benchmarks.moon_corpora import Corpus, cad, conda, twitch
from benchmarks.peers import detoxify
from comity import Moderator
from comity.model.arrays import Floats, Indices
from comity.model.classifier import Classifier, Fold, Ids, InputEncoder
from comity.model.inputs import Input, Inputs
from comity.text.digest import digest
from comity.training.chat.heads import f1, f1_scores, fit_heads
from comity.training.chat.learn import Settings, fit_classifier, removals, window_of
from comity.training.chat.lessons import Drawing, Lessons
from comity.training.chat.sampling import Negatives, Period, chances_of, draw

SEEDS = 42, 2023, 5555
_DRAWS: tuple[Negatives, ...] = "paper", "nearby"
_CONTEXTS = "none", "user", "event", "utterance", "first", "category", "rule"
_SIZES = 1, 5, 15, 25
_TABLE_5_EVENTS, _SHARE_A_SEED = 100, 0.8
_PREFACE = """\
NormVio-RT is private. These figures come from other data and are not comparable with the paper's.
The norms of the Twitch events are model-labelled, and most of those events are a bot's.
A cell is the mean and spread over three seeds. F1 is that of the class yes: for "all", always yes gives 0.67.
A group with under five events in train has no classifier. Table 6 counts those in test in brackets.
Negatives: `paper` draws from any stream, and `nearby` from within two minutes of an event in its stream."""
Scores = list[dict[str, float]]
Flaggers = dict[str, Callable[[list[str]], Iterable[bool]]]


@cache
def _chances(corpus: Corpus, negatives: Negatives) -> Floats:
    """The paper's rule keeps away from every removal, sampled or not."""
    removed = corpus.removed if negatives == "nearby" else removals(corpus.history, True)
    return chances_of(corpus.history, removed, negatives)


@cache
def _lessons(corpus: Corpus, negatives: Negatives, inputs: Inputs) -> Lessons:
    """As in the paper, all seeds share one set of examples."""
    negatives = "paper" if corpus.name == "CAD" else negatives  # it has no streams to draw from
    return Drawing(corpus.history, corpus.periods, negatives, _chances(corpus, negatives)).lessons(inputs)


@dataclass(frozen=True)
class _Remembering(InputEncoder):
    rows: dict[Ids, Floats] = field(default_factory=dict)
    tables: dict[tuple[bool | Input, ...], Floats] = field(default_factory=dict)

    def features(self, inputs: Sequence[Input], fold: Fold) -> Floats:
        if (key := (self.alone, *inputs)) not in self.tables:
            self.tables[key] = super().features(inputs, fold)
        return self.tables[key]

    def run(self, ids: set[Ids]) -> dict[Ids, Floats]:
        self.rows.update(super().run({row for row in ids if row not in self.rows}))
        return self.rows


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
        test = _lessons(on or corpus, negatives, inputs)
        return [f1_scores(self._fit(corpus, negatives, inputs, seed), test, self._fold) for seed in SEEDS]

    def _fit(self, corpus: Corpus, negatives: Negatives, inputs: Inputs, seed: int) -> Classifier:
        if (key := (corpus, negatives, inputs, seed)) in self._fitted:
            return self._fitted[key]
        lessons, settings = _lessons(corpus, negatives, inputs), replace(self._settings, seed=seed)
        if not self._frozen:
            return fit_classifier(settings.pretrained(), inputs, lessons, self._fold, settings)
        # Fitting heads involves no chance, so a seed picks the train rows that they get.
        picked = np.random.default_rng(seed).random((len(lessons.train.inputs), 1)) < _SHARE_A_SEED
        lessons = lessons._replace(train=replace(lessons.train, used=lessons.train.used & picked))
        return self._fitted.setdefault(key, fit_heads(self._frozen, inputs, lessons, self._fold))


def _cell(values: Iterable[float]) -> str:
    found = np.array(list(values))
    return "-" if np.isnan(found).any() else f"{found.mean():.2f} ± {found.std():.2f}"


def _of(scores: Scores, name: str = "all") -> str:
    return _cell(one.get(name, np.nan) for one in scores)


def _flaggers() -> Flaggers:
    moderator, peer = Moderator(), detoxify()

    return {
        "Comity, default rules": lambda texts: (verdict.flagged for verdict in moderator.check_many(texts)),
        "Comity, `toxicity` from 0.5": lambda texts: moderator.score(texts)["toxicity"] >= 0.5,
        "Detoxify, from 0.5": lambda texts: peer(texts) >= 0.5,
    }


def table_5(corpus: Corpus, flaggers: Flaggers) -> None:
    """On the events whose texts the default model did not learn from."""
    history, abuse = corpus.history, {"harassment", "threat", "discrimination"}
    abusive = np.array([row for row in corpus.removed if abuse & set(history.decisions[row].norms)])
    seen = np.isin([digest(history.said(row)[1]) for row in abusive], Moderator().model.trained_on)
    kept = np.sort(np.concatenate([period.kept for period in corpus.periods]))
    whole = Period(np.random.default_rng(0).permutation(abusive[~seen])[:_TABLE_5_EVENTS], kept)

    def examples(how: Negatives, seed: int) -> Indices:
        others = draw(history, whole, _chances(corpus, how), how, 1, np.random.default_rng(seed))
        return np.append(whole.removed, others)

    drawn = {how: [examples(how, seed) for seed in SEEDS] for how in _DRAWS}
    text_of = {row: history.said(row)[1] for runs in drawn.values() for row in np.concatenate(runs).tolist()}
    texts = sorted(set(text_of.values()), key=lambda text: (len(text), text))
    count, rows = len(whole.removed), []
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
    lessons = _lessons(corpus, "paper", Inputs())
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
    figure_events: Annotated[int, typer.Option(min=40, help="The same for figure 5.")] = 200,
) -> None:
    trainer = Trainer(Settings(encoder=encoder, epochs=epochs))
    logs, game, reddit = (read(data).sample(events) for read in (twitch, conda, cad))
    print(_PREFACE)
    flaggers = _flaggers()
    for corpus in (logs, game):
        table_5(corpus, flaggers)
    for corpus in (logs, game):
        table_6(trainer, corpus, corpus is logs)
    table_7(trainer, logs, reddit, ("all", "hib", "discrimination"))
    table_7(trainer, game, reddit, ("all",))
    for corpus in (logs, game):
        figure_5(trainer, corpus.sample(figure_events))


if __name__ == "__main__":
    typer.run(main)
