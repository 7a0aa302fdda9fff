"""The part of `comity train` that learns from what moderators removed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from comity.cli.progress import progress_bar
from comity.cli.terminal import inert, stderr, stdout
from comity.errors import InputError
from comity.files import check_writable
from comity.model.inputs import Arrangement, Context

if TYPE_CHECKING:
    from comity.training.chat.learn import Settings
    from comity.training.chat.results import Results

_FEW_TEST_REMOVALS = 30


def _option(purpose: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(help=f"Chat: {purpose}", metavar=metavar, **more)


BotsOption = Annotated[bool, typer.Option("--bots", help="Chat: learn from bots' removals too.")]
ContextOption = Annotated[Context | None, _option("what the classifier reads after the text.")]
ContextSizeOption = Annotated[int | None, _option("how many messages of context. By default, 5.", "N", min=1)]
ArrangementOption = Annotated[Arrangement | None, _option("the order and the extras of the input.")]
RatioOption = Annotated[Literal["1:1", "1:2", "1:5", "original"], _option("removed to other examples.")]
NegativesOption = Annotated[
    Literal["stream", "paper", "nearby"], _option("where unmoderated examples are drawn from.")
]
EncoderOption = Annotated[str | None, _option("a Hugging Face encoder to fine-tune.", "NAME_OR_FOLDER")]
LearningRateOption = Annotated[float | None, _option("for --encoder. By default, 2e-5.", "RATE")]
EventsOption = Annotated[Path | None, _option("also write the removals to this new file, to label.", "FILE")]
ChatRulesOption = Annotated[str, _option("the preset or rules file that the channel runs with.", "RULES")]


def holds_chat(path: Path) -> bool:
    """Whether a lone path with no telling option is chat. A table with a usual column of labels is not."""
    from comity.readers.logs import is_log
    from comity.readers.tables import open_table
    from comity.training import personal_attacks
    from comity.training.chat.sources import is_chat
    from comity.training.labels import label_column

    if path.is_dir():
        return not (path / personal_attacks.COMMENTS).exists()
    if not is_chat(path):
        return False
    try:
        with open_table(path) as table:
            label_column(table, None)
    except InputError:
        return True
    return is_log(path)


def train_on_chat(
    paths: list[Path], out: Path, settings: "Settings", events: Path | None, rules: str, model: Path | None
) -> None:
    from comity.model import folder
    from comity.moderator import Moderator
    from comity.training.chat.events import write_events
    from comity.training.chat.learn import counted, learn, removals
    from comity.training.chat.sources import chat_files, read_history

    folder.check_destination(out)
    check_writable(out)
    if events and events.exists():
        raise InputError(
            f"--events writes a new file, and {events} exists. To read one, list it with the logs."
        )
    if events and events.resolve().is_relative_to(out.resolve()):
        raise InputError(f"A model folder holds no one's messages. Name a file outside {out} for --events.")
    files, base, pretrained = chat_files(paths, _note), Moderator(rules, model), settings.pretrained()
    with progress_bar() as progress:
        history = read_history(files, base, _note, progress)
        _note(f"Read {counted(history)}.")
        removed = removals(history, settings.bots).tolist()
        if events and removed:
            write_events(events, history, removed)
            _note(f"Wrote {len(removed):,} events to {events}.")
        labelled = any(history.decisions[row].norms for row in removed)
        if settings.inputs and settings.inputs.adds("rule") and not labelled:
            _note("No removal has its norms labelled, so each gets the rule against incivility.")
        trained, results = learn(history, base, out, settings, pretrained, progress)
    _print_results(results, labelled)
    stdout.print(inert(f"Wrote {trained.version} to {out}. Use it with --model {out}."))


def _note(text: str) -> None:
    stderr.print(inert(text))


def _print_results(results: "Results", labelled: bool) -> None:
    from comity.cli.tables import print_table
    from comity.training.chat.lessons import FEWEST_OF_A_GROUP

    stdout.print(f"\nRemovals, split by time: {results.split}.")
    stdout.print(f"On the held-out latest part, of which {results.rate} was removed:")
    print_table(results.risk_table[0], results.risk_table[1:])
    if results.sizes[2][0] < _FEW_TEST_REMOVALS:
        stdout.print("So few removals make these figures rough.")
    if results.trained[0].auprc < results.base[0].auprc:
        stdout.print(inert(f"{results.base_version} ranks these messages better. More logs may help."))
    stdout.print("On its removed messages and as many others:")
    print_table(results.f1_table[0], results.f1_table[1:])
    if labelled:
        stdout.print(
            f"A group of norms gets a classifier from {FEWEST_OF_A_GROUP} labelled removals in train."
        )
    stdout.print(results.outcome)
