"""`comity train`, and `comity download` for the corpus of its paper."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from comity.cli.inputs import ExamplesArgument, examples_from
from comity.cli.options import LabelOption, ModelOption, PositiveOption, TextColumnOption
from comity.cli.terminal import inert, stderr, stdout

if TYPE_CHECKING:
    from comity.training.train import Trained
    from comity.training.unravel import Round

_TERMS_SHOWN = 8
_FEW_ROWS = 1000


def train(
    file: ExamplesArgument,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to write.")],
    label: LabelOption = None,
    text: TextColumnOption = None,
    positive: PositiveOption = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Keep each of its values in one part of the split.")
    ] = None,
    score: Annotated[
        str, typer.Option(help="The score to produce: one of the model's, or a new name.")
    ] = "toxicity",
    backbone: Annotated[
        Literal["default", "encoder", "gru"],
        typer.Option(help="default: new screen and heads. encoder: fine-tune. gru: the paper's network."),
    ] = "default",
    lexicon: Annotated[Path | None, typer.Option(metavar="FILE", help="The terms to start from.")] = None,
    terms: Annotated[Literal["evidence", "paper"], typer.Option(help="The rule for new terms.")] = "evidence",
    k: Annotated[
        int, typer.Option("-k", "--k", min=0, help="New terms a round for each subspace and label.")
    ] = 20,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="For encoder, the epochs; for gru, the most.")
    ] = None,
    embeddings: Annotated[Path | None, typer.Option(metavar="FILE", help="GloVe vectors for gru.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    model: ModelOption = None,
) -> None:
    """Train a score on your labels, growing the lexicon as it goes."""
    from comity.lexicon import storage
    from comity.lexicon.lexicon import Lexicon
    from comity.model import folder
    from comity.readers.term_lists import read_terms
    from comity.training import train as training

    settings = training.Settings(score, backbone, terms, k, seed, epochs, embeddings)
    base, user = folder.load(model), storage.load_user()
    start = Lexicon(read_terms(lexicon, base.folder(), abusive_only=False)) if lexicon else None
    examples = examples_from(file, text, label, positive, group)
    stderr.print(f"Training the score {score} on {len(examples):,} rows with the {backbone} backbone.")
    try:
        with _progress() as progress:
            trained = training.train(
                base,
                examples,
                out,
                settings,
                lexicon=start,
                user=user,
                progress=progress,
                on_round=_print_round,
            )
    except KeyboardInterrupt:
        stderr.print("Stopped. Run the same command to go on from the last finished round.")
        raise typer.Exit(130) from None
    _print_results(trained, len(examples), "The default model" if model is None else base.version, out)


def download(
    corpus: Annotated[Literal["personal-attacks"], typer.Argument(help="The corpus: personal-attacks.")],
    folder: Annotated[Path, typer.Argument(help="Where to put its files.")],
) -> None:
    """Download a corpus that train and evaluate read."""
    from comity.training import personal_attacks

    personal_attacks.download(folder)
    stdout.print(inert(f"The {corpus} corpus is in {folder}."))


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; elsewhere, a line for each stage."""
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)

        def update(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description and not stderr.is_terminal:
                stderr.print(stage)
            bar.update(task, description=stage, completed=min(done, total - 0.01), total=total)

        yield update


def _print_round(one: "Round") -> None:
    from comity.training.metrics import percent

    aucs = ", ".join(f"{name} {percent(found['auc'])}" for name, found in one.validation.items())
    shown = ", ".join(term.term for term in one.found[:_TERMS_SHOWN]) + ", ..." * (
        len(one.found) > _TERMS_SHOWN
    )
    found = f"; found {len(one.found)}: {shown}" if one.found else ""
    stderr.print(inert(f"Round {one.number}: {one.terms:,} terms; validation AUC {aucs}{found}"))


def _print_results(trained: "Trained", rows: int, base: str, out: Path) -> None:
    from comity.cli.tables import print_ranking, print_terms, print_thresholds
    from comity.training.unravel import best

    results = trained.results
    own, sizes = results["trained"], results["rows"]
    parts = ", ".join(f"{count:,} {name}" for name, count in sizes.items())
    stdout.print(f"\nRows: {parts}; {rows - sum(sizes.values()):,} duplicates removed.")
    stdout.print(f"Kept round {best(trained.rounds).number}, with {len(trained.learned)} learned terms.")
    if trained.learned:
        print_terms(sorted(trained.learned, key=lambda term: -(term.score or 0))[:_TERMS_SHOWN])
    if proposed := len(trained.model.lexicon.only("proposed")):
        stdout.print(
            inert(f"{proposed} more are proposals: comity lexicon list --model {out} --state proposed")
        )
    if sizes["train"] < _FEW_ROWS:
        stdout.print("So few rows say little of other text. Try the model on some before you rely on it.")
    stdout.print("On the held-out test rows, times 100, with 95% intervals:")
    print_ranking(
        {"This model": own, "  explicit": own["explicit"], "  other": own["other"], base: results["base"]}
    )
    if seen := results["base"]["trained_on"]:
        stdout.print(inert(f"{base} was trained on {seen:,} of these test texts, which flatters both."))
    if own["auc"] < results["base"]["auc"]:
        stdout.print(inert(f"{base} ranks these rows better. More rows, or another backbone, may help."))
    stdout.print(f"The score {results['score']} flags from its default threshold:")
    print_thresholds([own["default"]])
    stdout.print(inert(f"Wrote {trained.model.version} to {out}. Use it with --model {out}."))
