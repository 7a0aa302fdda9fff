"""Checking where verdicts go."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from comity.errors import InputError

OUTPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")
REPORT_SUFFIXES = (".html", ".htm")


def check_target(target: Path, suffixes: Sequence[str], source: Path) -> None:
    """Refuse a file that cannot or must not be written."""
    if _is_source(target, source):
        raise InputError(f"{target} is the input file. Choose another name.")
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell the format of {target}. End its name in one of {', '.join(suffixes)}.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {target}: it is a folder or a device.")
    folder = target.resolve().parent
    if not folder.is_dir():
        raise InputError(f"Cannot write {target}: there is no folder {folder}.")
    try:
        # Opening it also finds a file that Excel has locked.
        with target.open("r+b") if target.exists() else tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None


def _is_source(target: Path, source: Path) -> bool:
    with suppress(OSError):
        read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
        return os.path.samestat(read, target.stat())
    return False
