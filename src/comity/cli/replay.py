"""`comity replay`: rules tried on a past chat."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from comity.cli.options import EffortOption, ModelOption, RulesOption
from comity.cli.terminal import inert, stderr, stdout
from comity.errors import ComityError, InputError

if TYPE_CHECKING:
    from comity.readers.logs import Log
    from comity.replaying.playback import Row


def replay(
    file: Annotated[
        Path, typer.Argument(metavar="LOG", help="A chat log or export, or a table; - for standard input.")
    ],
    rules: RulesOption = "twitch",
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", help="A .jsonl, .json, .csv, .tsv, .parquet or .xlsx file; - for a pipe."
        ),
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Also write a report to this .html file.")] = None,
    model: ModelOption = None,
    effort: EffortOption = "auto",
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="The broadcast's category, in place of the log's.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="List the flagged messages.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Find the words behind each flag, which takes longer.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Try rules on a chat log, and compare them with what its moderators did."""
    from comity.moderator import Moderator
    from comity.readers.logs import open_log
    from comity.replaying.lines import summary_lines
    from comity.replaying.playback import Playback
    from comity.replaying.replay import replay_log
    from comity.scanning.outputs import OUTPUT_SUFFIXES, REPORT_SUFFIXES, check_target

    piped = str(out) == "-"
    if show and (piped or as_json):
        raise InputError(
            f"--show and {'-o -' if piped else '--json'} both write to standard output. Drop one."
        )
    out = None if piped else out
    for target, suffixes in ((out, OUTPUT_SUFFIXES), (report, REPORT_SUFFIXES)):
        if target:
            check_target(target, suffixes, file)
    written = [path for path in (out, report) if path]

    with _stopping(written), open_log(file) as log, _watching(log, show, piped) as on_batch:
        playback = Playback(log, Moderator(rules=rules, model=model, effort=effort), explain, category)
        summary = replay_log(
            playback, rules, out=sys.stdout.buffer if piped else out, report=report, on_batch=on_batch
        )
    if as_json:
        typer.echo(json.dumps(summary), err=piped)
        return
    for label, value in (*summary_lines(summary, log), ("Wrote", ", ".join(map(str, written)))):
        if value:
            (stderr if piped else stdout).print(Text.assemble((f"{label:<17}", "bold"), inert(value)))


@contextmanager
def _stopping(targets: list[Path]) -> Iterator[None]:
    unchanged = " No file was changed." if targets else ""
    try:
        yield
    except KeyboardInterrupt:
        stderr.print(f"Stopped.{unchanged}")
        raise typer.Exit(130) from None
    except OSError as error:
        if error.filename or isinstance(error, BrokenPipeError):
            raise
        raise ComityError(f"{error.strerror or error}.{unchanged}") from None


@contextmanager
def _watching(log: "Log", show: bool, piped: bool) -> Iterator[Callable[[list["Row"]], None]]:
    """Yield a function that moves the progress bar and, if asked, lists a batch's flagged messages."""
    from rich.progress import Progress

    hidden = not stderr.is_terminal or ((show or piped) and stdout.is_terminal)
    with Progress(console=stderr, transient=True, redirect_stdout=False, disable=hidden) as progress:
        task = progress.add_task("Replaying", total=None)

        def on_batch(rows: list["Row"]) -> None:
            share = log.share_read()
            progress.update(task, total=share and 1, completed=share)
            if show:
                _list_flagged(rows, log)

        yield on_batch


def _list_flagged(rows: list["Row"], log: "Log") -> None:
    from comity.cli.chat_lines import print_row
    from comity.replaying.playback import decided_by
    from comity.replaying.wording import moment

    for row in rows:
        if row.verdict.action:
            print_row(row, moment(row.line.message.time, log), decided_by(row.line, log.tick))
