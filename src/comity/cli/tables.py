"""Tables of results in the terminal."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.segment import Segments
from rich.table import Table
from rich.text import Text

from comity.cli.terminal import inert, stdout
from comity.lexicon.terms import Term

_PIPE_WIDTH = 1000
_RANKING_WIDTH = 100
_TERM_HEADINGS = "Term", "Norm", "Origin", "State", "Score", "Harmless", "Parent", "Round", "Example"


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Cells wrap to fit a terminal. In a pipe, each row stays on one line."""
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(c if isinstance(c, Text) else inert("" if c is None else str(c)) for c in row))
    options = stdout.options if stdout.is_terminal else stdout.options.update_width(_PIPE_WIDTH)
    stdout.print(Segments(stdout.render(table, options)))


def print_terms(terms: Iterable[Term]) -> None:
    """Terms and their evidence, without the columns that none of them fills."""
    rows = (
        (t.term, t.norm, t.origin, t.state, t.score and f"{t.score:.2f}", t.harmless, t.parent, t.round,
         next(iter(t.examples), None))
        for t in terms
    )  # fmt: skip
    columns = zip(_TERM_HEADINGS, *rows, strict=True)
    headings, *cells = zip(*(c for c in columns if any(cell is not None for cell in c[1:])), strict=True)
    print_table(headings, cells)


def print_ranking(results: Mapping[str, Mapping[str, Any]]) -> None:
    """The ranking measures of `evaluation`, one row for each named result."""
    from comity.training.metrics import with_interval

    gap = "\n" if stdout.is_terminal and stdout.width < _RANKING_WIDTH else " "
    print_table(
        ("", "Rows", "Yes", "AUC", "Spearman", "AUPRC"),
        (
            (
                name,
                f"{found['rows']:,}",
                f"{found['positives']:,}",
                *(Text(with_interval(found, m).replace(" ", gap, 1)) for m in ("auc", "spearman", "auprc")),
            )
            for name, found in results.items()
        ),
    )


def print_thresholds(rows: Iterable[Mapping[str, Any]]) -> None:
    from comity.training.metrics import percent

    measures = ("precision", "recall", "false_flag_rate")
    print_table(
        ("Threshold", "Precision %", "Recall %", "Harmless flagged %"),
        ((f"{row['threshold']:.2f}", *(percent(row[measure]) for measure in measures)) for row in rows),
    )
