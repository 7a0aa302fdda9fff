"""The record of verdicts that lets a scan go on after an interruption.

A resumed scan reads its input from the start and takes the recorded verdicts in place of the model's. So the
output, summary and report are built exactly as in a scan that was never stopped.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from comity.errors import InputError
from comity.scanning.batches import Judge
from comity.scanning.values import as_json
from comity.verdict import Cause, Span, Verdict

#: A verdict's fields in order. They are much quicker to serialise than the verdict.
as_tuple = attrgetter(*(field.name for field in fields(Verdict)))


class Journal:
    """A line that identifies the scan, then a line of verdicts for each batch."""

    def __init__(self, file: BinaryIO, identity: object) -> None:
        #: Whether the latest verdicts came from an earlier run.
        self.recalled = False
        self._file = file
        heading = as_json(identity) + b"\n"
        if file.readline() != heading:
            self._write_from(0, heading)

    def verdicts(self, texts: list[str], judge: Judge) -> list[Verdict]:
        """The next batch's verdicts: the recorded ones if they were written whole, or else the judge's."""
        start = self._file.tell()
        line = self._file.readline()
        with suppress(ValueError, TypeError, KeyError):
            verdicts = [_verdict(*values) for values in json.loads(line)]
            if line.endswith(b"\n") and len(verdicts) == len(texts):
                self.recalled = True
                return verdicts
        self.recalled = False
        verdicts = judge(texts)
        self._write_from(start, as_json(list(map(as_tuple, verdicts))) + b"\n")
        return verdicts

    def _write_from(self, start: int, line: bytes) -> None:
        self._file.seek(start)
        self._file.truncate()
        self._file.write(line)
        self._file.flush()


@contextmanager
def unfinished_scan(target: Path, identity: object, keep: bool) -> Iterator[tuple[Journal, Path]]:
    """Yield the journal for `target` and an empty folder for drafts.

    Both lie in a hidden folder beside `target`, which stays only if running again could finish the scan.

    :param keep: it stays after the scan too, until `forget`, because other files are still to come.
    """
    folder = _folder(target)
    drafts = folder / "drafts"
    folder.mkdir(exist_ok=True)
    resumable = True
    try:
        with FileLock(folder / "lock", timeout=0):
            shutil.rmtree(drafts, ignore_errors=True)
            drafts.mkdir()
            (folder / "journal").touch()
            with (folder / "journal").open("r+b") as file:
                yield Journal(file, identity), drafts
        resumable = keep
    except Timeout:
        raise InputError(f"Another scan is writing {target}. Wait for it, or choose another name.") from None
    except InputError:
        resumable = False
        raise
    finally:
        if not resumable:
            forget(target)


def forget(target: Path) -> None:
    shutil.rmtree(_folder(target), ignore_errors=True)


def _folder(target: Path) -> Path:
    return target.with_name(f".{target.name}.comity")


def _verdict(violations: Any, scores: Any, reason: Any, spans: Any, language: Any, causes: Any) -> Verdict:
    spans, causes = [Span(**span) for span in spans], [Cause(**cause) for cause in causes]
    return Verdict(violations, scores, reason, spans, language, causes)
