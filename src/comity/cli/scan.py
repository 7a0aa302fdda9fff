"""`comity scan`: a verdict for every row of a file."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer
from rich.text import Text

from comity.cli.options import EffortOption, ModelOption, RulesOption, TextColumnOption
from comity.cli.terminal import highlighted, inert, stderr, stdout
from comity.display import REASON_LABELS
from comity.errors import InputError
from comity.model.devices import Device

if TYPE_CHECKING:
    from comity.readers.tables import Table
    from comity.scanning.batches import Batch
    from comity.scanning.job import Reading
    from comity.scanning.summary import Summary

CHARACTERS_SHOWN = 400
_NO_LOGS = (".csv", ".tsv", ".parquet", ".xlsx")


def scan(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="CSV, TSV, JSON, JSON Lines, Parquet, xlsx or plain lines; a folder or pattern of them; "
            "- for standard input."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", help="A .jsonl, .json, .csv, .tsv, .parquet or .xlsx file; a folder; - for a pipe."
        ),
    ] = None,
    text: TextColumnOption = None,
    report: Annotated[Path | None, typer.Option(help="Also write a report to this .html file.")] = None,
    show: Annotated[
        bool, typer.Option("--show", help="List the flagged rows, even with -o or a pipe.")
    ] = False,
    explain: Annotated[
        bool | None, typer.Option(help="Find the words behind each flag. On unless the effort is fast.")
    ] = None,
    effort: EffortOption = "auto",
    rules: RulesOption = "comments",
    model: ModelOption = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet to read in a workbook.")] = None,
    format: Annotated[
        str | None, typer.Option(help="Read the input as csv, tsv, json, jsonl, parquet, xlsx or lines.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="The format to write in a folder, such as jsonl.")
    ] = None,
    device: Annotated[Device, typer.Option(help="cuda runs the encoder on an NVIDIA GPU.")] = "cpu",
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Judge on the Ray cluster at this HOST:PORT.")
    ] = None,
) -> None:
    """Judge every row of a file of comments, or of many."""
    from comity.lexicon.storage import load_user
    from comity.scanning.job import Judging, Reading
    from comity.scanning.journal import forget
    from comity.scanning.scan import scan_table
    from comity.scanning.scanner import scanner_for

    show = show or (out is None and sys.stdout.isatty())
    if show and str(out) == "-":
        raise InputError("--show and -o - both write to standard output. Drop one.")
    out = None if str(out) == "-" else out
    reading = Reading(format, text, sheet)
    _point_to_replay(files)
    outputs = _outputs(files, out, to, report, reading)
    explain = effort != "fast" if explain is None else explain
    judging = Judging(rules, model, effort, load_user(), device, explain)
    several, rows, flagged = len(outputs) > 1, 0, 0
    own_stdout = sys.stdout  # a cluster takes that name over
    listing = own_stdout if show else None
    try:
        with scanner_for(list(outputs), reading, judging, ray) as scanner:
            for file, target in outputs.items():
                with (
                    reading.open(file, bool(target)) as (table, column),
                    _watching(table, listing) as on_batch,
                ):
                    summary = scan_table(
                        table,
                        column,
                        scanner,
                        out=target or (None if show else own_stdout.buffer),
                        report=report,
                        on_batch=on_batch,
                        one_of_many=several,
                    )
                _print_summary(summary, [path for path in (target, report) if path])
                rows, flagged = rows + summary.rows, flagged + summary.flagged
                if several:
                    stderr.print()
    except KeyboardInterrupt:
        stderr.print("Stopped. Run the same command to go on from here." if out else "Stopped.")
        raise typer.Exit(130) from None
    if several:
        for target in filter(None, outputs.values()):
            forget(target.resolve())
        _print_line("In all", f"{len(outputs):,} files, {_rows(rows)}, {flagged:,} flagged")


def _point_to_replay(files: list[Path]) -> None:
    """A log may be scanned all the same, as lines or as a table."""
    if files := [file for file in files if file.suffix.lower() not in _NO_LOGS]:
        from comity.readers.logs import is_log  # slow to load

        if log := next(filter(is_log, files), None):
            _print_line("Note", f"{log} is a chat log. `comity replay` reads those, with authors and times.")


def _outputs(
    files: list[Path], out: Path | None, to: str | None, report: Path | None, reading: "Reading"
) -> Mapping[Path, Path | None]:
    """Where each input's verdicts go. What can be refused before any scoring is refused here."""
    from comity.scanning.files import stands_for_many, targets
    from comity.scanning.outputs import OUTPUT_SUFFIXES, REPORT_SUFFIXES, check_target

    # A shell turns a pattern that matches one file into that file's name.
    into_folder = to or (out and out.is_dir() and not out.suffix)
    if len(files) == 1 and not stands_for_many(files[0]) and not into_folder:
        for target, suffixes in ((out, OUTPUT_SUFFIXES), (report, REPORT_SUFFIXES)):
            if target:
                check_target(target, suffixes, files[0])
        return {files[0]: out}
    if report or Path("-") in files:
        raise InputError("A scan into a folder takes neither --report nor standard input. Scan one file.")
    outputs = targets(files, out, to)
    for file in outputs:
        with reading.open(file):
            pass
    for file, target in outputs.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        check_target(target, OUTPUT_SUFFIXES, file)
    return outputs


@contextmanager
def _watching(table: "Table", listing: TextIO | None) -> Iterator[Callable[["Batch"], None]]:
    """Yield a function that moves the progress bar and, if asked, lists a batch's flagged rows."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    # The bar would write over someone who is typing the input.
    hidden = not stderr.is_terminal or (table.path is None and sys.stdin.isatty())
    progress = Progress(*columns, console=stderr, transient=True, redirect_stdout=False, disable=hidden)
    task = progress.add_task("Scanning", total=None)
    rows = 0

    def on_batch(batch: "Batch") -> None:
        nonlocal rows
        rows += len(batch.rows)
        share = table.share_read()
        progress.update(task, description=f"{rows:,} rows", total=share and 1, completed=share)
        if listing:
            progress.stop()
            with redirect_stdout(listing):
                _list_flagged(batch)
            progress.start()

    with progress:
        yield on_batch


def _list_flagged(batch: "Batch") -> None:
    from comity.scanning.summary import broken_norms

    for row, text, verdict in batch.flagged():
        norms = ", ".join(broken_norms(verdict))
        reason = f"  ({REASON_LABELS[verdict.reason]})" if verdict.reason else ""
        stdout.print(Text.assemble((f"Row {row.number}  ", "dim"), (norms, "bold"), reason))
        stdout.print(Text("  ") + highlighted(text, verdict.spans, CHARACTERS_SHOWN), end="\n\n")


def _print_summary(summary: "Summary", written: list[Path]) -> None:
    speed = (summary.rows - summary.resumed) / summary.seconds
    lines = [
        ("Scanned", f"{summary.name}: {_rows(summary.rows)}, column {summary.column!r}"),
        *(("Note", note) for note in summary.notes),
        ("Flagged", f"{_rows(summary.flagged)} ({summary.flagged_share:.1%})"),
        ("  by norm", _counts(summary.norms)),
        ("  by reason", _counts(summary.reasons)),
        ("Not English", summary.languages and f"{_counts(summary.languages)}; abuse there can go unseen"),
        ("Bad rows", summary.bad and f"{summary.bad:,}, not judged"),
        *((f"  row {number}", error) for number, error in summary.first_bad),
        ("Resumed", summary.resumed and f"after {_rows(summary.resumed)}"),
        ("Speed", f"{speed:,.0f} rows a second, {summary.seconds:,.1f} s in all"),
        ("Model", summary.model_version),
        ("Wrote", ", ".join(map(str, written))),
    ]
    for label, value in lines:
        if value:
            _print_line(label, str(value))


def _print_line(label: str, value: str) -> None:
    stderr.print(Text.assemble((f"{label:<12} ", "bold"), inert(value)))


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
