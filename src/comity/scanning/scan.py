"""One scan from start to end."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO

from comity.files import replacing
from comity.readers.tables import Table
from comity.scanning.batches import Batch, Judge, judged_batches
from comity.scanning.excel import check_fits
from comity.scanning.fields import ScanFields
from comity.scanning.journal import unfinished_scan
from comity.scanning.parquet import extend_parquet
from comity.scanning.report import Report
from comity.scanning.scanner import Scanner
from comity.scanning.summary import Summary
from comity.scanning.writing import write_lines, write_output
from comity.version import __version__


def scan_table(
    table: Table,
    column: str,
    scanner: Scanner,
    *,
    out: Path | BinaryIO | None,
    report: Path | None,
    on_batch: Callable[[Batch], None],
    one_of_many: bool = False,
) -> Summary:
    """Judge every row.

    :param out: a file, for which the table must not be a pipe, or a stream that takes JSON Lines.
    :param on_batch: called as each batch is judged.
    :param one_of_many: leave the journal for the caller to `forget`.
    """
    started, moderator = time.perf_counter(), scanner.moderator
    summary = Summary(table.name, column, moderator.model_version, table.notes)
    findings = Report(moderator.score_names, moderator.thresholds)
    fields = ScanFields(table, moderator.score_names)

    def batches(judge: Judge) -> Iterator[Batch]:
        for batch in judged_batches(table, column, judge):
            summary.add(batch)
            if report:
                findings.add(batch)
            on_batch(batch)
            yield batch

    with ExitStack() as stack:
        if isinstance(out, Path):
            identity = [__version__, *scanner.identity, column, *_input_identity(table)]
            journal, drafts = stack.enter_context(unfinished_scan(out.resolve(), identity, one_of_many))
            draft = drafts / f"draft{out.suffix}"
            _write(draft, table, fields, batches(partial(journal.verdicts, scanner.judge)))
            with replacing(out.resolve()) as whole:
                draft.replace(whole)
            summary.resumed = journal.recalled
        elif out is not None:
            write_lines(out, fields, batches(scanner.judge))
        else:
            deque(batches(scanner.judge), maxlen=0)
        if report:
            with replacing(report.resolve()) as page:
                page.write_text(findings.page(summary), encoding="utf-8")
    summary.seconds = time.perf_counter() - started
    return summary


def _write(path: Path, table: Table, fields: ScanFields, batches: Iterator[Batch]) -> None:
    if path.suffix.lower() == ".xlsx":
        check_fits(table, fields.header)
    if path.suffix.lower() == ".parquet" and table.format == "parquet":
        extend_parquet(path, table, fields.added_names, fields.added_kinds, map(fields.added, batches))
    else:
        write_output(path, fields, batches)


def _input_identity(table: Table) -> list[object]:
    with Path(str(table.path)).open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    # The notes name the sheet that is read.
    return [digest, table.format, table.columns, table.notes]
