"""Tables of results in the terminal."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.table import Table

from comity.cli.terminal import inert, stdout


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(inert("" if cell is None else str(cell)) for cell in row))
    stdout.print(table, soft_wrap=False, width=None if stdout.is_terminal else 200)


def print_ranking(results: Mapping[str, Mapping[str, Any]]) -> None:
    """The ranking measures of `evaluation`, one row for each named result."""
    from comity.training.metrics import with_interval

    print_table(
        ("", "Rows", "Yes", "AUC", "Spearman", "AUPRC"),
        (
            (
                name,
                f"{found['rows']:,}",
                f"{found['positives']:,}",
                *(with_interval(found, m) for m in ("auc", "spearman", "auprc")),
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
