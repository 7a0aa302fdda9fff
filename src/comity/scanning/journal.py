"""The record of verdicts that lets a scan go on after an interruption.

A resumed scan reads its input from the start and takes the recorded verdicts in place of the model's. So the
output, summary and report are built exactly as in a scan that was never stopped.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from comity.errors import InputError
from comity.scanning.batches import Judge
from comity.scanning.values import as_json
from comity.verdict import Cause, Span, Verdict


class Journal:
    """A line that identifies the scan, then a line of verdicts for each batch."""

    def __init__(self, file: BinaryIO, identity: object) -> None:
        #: How many verdicts came from an earlier run.
        self.recalled = 0
        self._file = file
        heading = as_json(identity) + b"\n"
        if file.readline() != heading:
            self._write_from(0, heading)

    def verdicts(self, texts: list[str], judge: Judge) -> list[Verdict]:
        """The next batch's verdicts: the recorded ones if they were written whole, or else the judge's."""
        start = self._file.tell()
        line = self._file.readline()
        with suppress(ValueError, TypeError, KeyError):
            verdicts = [_verdict(fields) for fields in json.loads(line)]
            if line.endswith(b"\n") and len(verdicts) == len(texts):
                self.recalled += len(verdicts)
                return verdicts
        verdicts = judge(texts)
        self._write_from(start, as_json(verdicts) + b"\n")
        return verdicts

    def _write_from(self, start: int, line: bytes) -> None:
        self._file.seek(start)
        self._file.truncate()
        self._file.write(line)
        self._file.flush()


@contextmanager
def unfinished_scan(target: Path, identity: object) -> Iterator[tuple[Journal, Path]]:
    """Yield the journal for `target` and an empty folder for drafts.

    Both lie in a hidden folder beside `target`, which stays only if running again could finish the scan.
    """
    folder = target.with_name(f".{target.name}.comity")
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
        resumable = False
    except Timeout:
        raise InputError(f"Another scan is writing {target}. Wait for it, or choose another name.") from None
    except InputError:
        resumable = False
        raise
    finally:
        if not resumable:
            shutil.rmtree(folder, ignore_errors=True)


def _verdict(fields: dict[str, Any]) -> Verdict:
    fields["spans"] = [Span(**span) for span in fields["spans"]]
    fields["causes"] = [Cause(**cause) for cause in fields["causes"]]
    return Verdict(**fields)
