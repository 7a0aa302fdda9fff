"""`comity train`, and `comity download` for the corpus of its paper."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from comity.cli import train_chat as chat
from comity.cli.inputs import examples_from
from comity.cli.options import LabelOption, ModelOption, PositiveOption, TextColumnOption
from comity.cli.progress import progress_bar
from comity.cli.terminal import inert, stderr, stdout
from comity.errors import InputError

if TYPE_CHECKING:
    from comity.training.train import Trained
    from comity.training.unravel import Round

_TERMS_SHOWN = 8
_FEW_ROWS = 1000
_FOR_TABLES = (
    "label",
    "text",
    "positive",
    "group",
    "score",
    "backbone",
    "lexicon",
    "terms",
    "k",
    "embeddings",
)
_FOR_CHAT = (
    "bots", "context", "context_size", "arrangement", "ratio", "negatives", "encoder", "learning_rate",
    "events", "rules",
)  # fmt: skip


def train(
    call: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            help="A table of labels or the Personal Attacks folder. Or chat logs, events files and folders.",
        ),
    ],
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
        int | None,
        typer.Option(min=0, help="For encoder, the epochs. For gru and --encoder, the most; 0 freezes it."),
    ] = None,
    embeddings: Annotated[Path | None, typer.Option(metavar="FILE", help="GloVe vectors for gru.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    model: ModelOption = None,
    bots: chat.BotsOption = False,
    context: chat.ContextOption = None,
    context_size: chat.ContextSizeOption = None,
    arrangement: chat.ArrangementOption = None,
    ratio: chat.RatioOption = "1:1",
    negatives: chat.NegativesOption = "stream",
    encoder: chat.EncoderOption = None,
    learning_rate: chat.LearningRateOption = None,
    events: chat.EventsOption = None,
    rules: chat.ChatRulesOption = "twitch",
) -> None:
    """Train a score on a table of labels, or the risk on what a chat's moderators removed."""
    if _is_chat(call, files):
        from comity.model.inputs import Inputs
        from comity.training.chat.learn import Settings

        chosen = context or context_size or arrangement
        inputs = Inputs(context or "none", context_size, arrangement or "text-first") if chosen else None
        learning = Settings(bots, inputs, ratio, negatives, encoder, epochs, learning_rate, seed)
        chat.train_on_chat(files, out, learning, events, rules, model)
        return
    if epochs == 0:
        raise InputError("With a table of labels, --epochs is at least 1.")

    from comity.lexicon import storage
    from comity.lexicon.lexicon import Lexicon
    from comity.model import folder
    from comity.readers.term_lists import read_terms
    from comity.training import train as training

    settings = training.Settings(score, backbone, terms, k, seed, epochs, embeddings)
    base, user = folder.load(model), storage.load_user()
    start = Lexicon(read_terms(lexicon, base.folder(), abusive_only=False)) if lexicon else None
    examples = examples_from(files[0], text, label, positive, group)
    stderr.print(f"Training the score {score} on {len(examples):,} rows with the {backbone} backbone.")
    try:
        with progress_bar() as progress:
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


def _is_chat(call: typer.Context, files: list[Path]) -> bool:
    given = [
        name for name in call.params if getattr(call.get_parameter_source(name), "name", "") != "DEFAULT"
    ]
    for_tables, for_chat = (
        [f"--{name.replace('_', '-')}" for name in given if name in names]
        for names in (_FOR_TABLES, _FOR_CHAT)
    )
    if for_tables and for_chat:
        raise InputError(
            f"{for_tables[0]} is for a table of labels and {for_chat[0]} for chat logs. Drop one."
        )
    if for_tables and len(files) > 1:
        raise InputError(f"{for_tables[0]} is for one table, and there are {len(files)} files. Join them.")
    is_chat = bool(for_chat) or len(files) > 1 or ("label" not in given and chat.holds_chat(files[0]))
    if is_chat and for_tables:
        raise InputError(
            f"{for_tables[0]} is for one table, with its --label. Drop it to learn from chat logs."
        )
    return is_chat


def download(
    corpus: Annotated[Literal["personal-attacks"], typer.Argument(help="The corpus: personal-attacks.")],
    folder: Annotated[Path, typer.Argument(help="Where to put its files.")],
) -> None:
    """Download a corpus that train and evaluate read."""
    from comity.training import personal_attacks

    personal_attacks.download(folder)
    stdout.print(inert(f"The {corpus} corpus is in {folder}."))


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
    from comity.replaying.wording import counted
    from comity.training.unravel import best

    results = trained.results
    own, sizes = results["trained"], results["rows"]
    parts = ", ".join(f"{count:,} {name}" for name, count in sizes.items())
    stdout.print(f"\nRows: {parts}; {rows - sum(sizes.values()):,} duplicates removed.")
    stdout.print(
        f"Kept round {best(trained.rounds).number}, with {counted(len(trained.learned), 'learned term')}."
    )
    if trained.learned:
        print_terms(sorted(trained.learned, key=lambda term: -(term.score or 0))[:_TERMS_SHOWN])
    if proposed := len(trained.model.lexicon.only("proposed")):
        listing = f"comity lexicon list --model {out} --state proposed"
        stdout.print(inert(f"To see {counted(proposed, 'proposed term')}: {listing}"))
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
