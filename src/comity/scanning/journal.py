"""The record of verdicts that lets a scan go on after an interruption.

A resumed scan reads its input from the start and takes the recorded verdicts in place of the model's. So the
output, summary and report are built exactly as in a scan that was never stopped.
"""

import json
import shutil
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from filelock import FileLock, Timeout

from comity.errors import InputError
from comity.scanning.batches import Judge
from comity.scanning.values import as_json
from comity.verdict import Cause, Span, Verdict, Verdicts, rounded


class Journal:
    """A line that identifies the scan, then a line of verdicts for each batch."""

    def __init__(self, file: BinaryIO, identity: object) -> None:
        #: How many rows' verdicts came from an earlier run.
        self.recalled = 0
        self._file = file
        heading = as_json(identity) + b"\n"
        if file.readline() != heading:
            self._write_from(0, heading)

    def verdicts(self, judge: Judge, batches: Iterator[list[str]]) -> Iterator[Verdicts]:
        """The recorded verdicts as far as they were written whole, and from there on the judge's."""
        for texts in batches:
            start = self._file.tell()
            recorded = _from_line(self._file.readline())
            if recorded and len(recorded.places) == len(texts):
                self.recalled += len(texts)
                yield recorded
                continue
            for verdicts in judge(chain([texts], batches)):
                self._write_from(start, _as_line(verdicts))
                start = self._file.tell()
                yield verdicts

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


def _as_line(verdicts: Verdicts) -> bytes:
    scores = verdicts.scores.astype("<f4").tobytes()
    return as_json([verdicts.names, scores, verdicts.outcomes, verdicts.places]) + b"\n"


def _from_line(line: bytes) -> Verdicts | None:
    if not line.endswith(b"\n"):
        return None
    try:
        names, scores, outcomes, places = json.loads(line)
        table = np.frombuffer(b64decode(scores), "<f4").reshape(len(places), len(names))
        return Verdicts(tuple(names), rounded(table), [_outcome(**fields) for fields in outcomes], places)
    except (ValueError, TypeError):
        return None


def _outcome(spans: Any, causes: Any, **rest: Any) -> Verdict:
    return Verdict(spans=[Span(**span) for span in spans], causes=[Cause(**one) for one in causes], **rest)
