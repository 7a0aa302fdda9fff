"""The files of a folder or pattern, and where each one's verdicts go."""

import glob
import os
from pathlib import Path

from comity.errors import InputError
from comity.scanning.outputs import OUTPUT_SUFFIXES

_READ_SUFFIXES = (*OUTPUT_SUFFIXES, ".txt")


def stands_for_many(path: Path) -> bool:
    return path.is_dir() or (not path.exists() and any(mark in str(path) for mark in "*?["))


def targets(named: list[Path], folder: Path | None, to: str | None) -> dict[Path, Path]:
    """Each input file with its output, which has the same place under `folder` as it has among the inputs.

    :param to: the outputs' extension. By default each input's own, if that can be written.
    """
    if folder is None or folder.is_file() or folder.suffix.lower() in OUTPUT_SUFFIXES:
        raise InputError("The input is a folder or several files, so name a folder with -o.")
    if to and f".{to}" not in OUTPUT_SUFFIXES:
        raise InputError(f"--to takes {', '.join(s[1:] for s in OUTPUT_SUFFIXES)}, not {to!r}.")
    files = {Path(os.path.normpath(file.absolute())): file for path in named for file in _files(path)}
    root = os.path.commonpath([file.parent for file in files])
    sources: dict[str, Path] = {}
    found = {}
    for absolute, file in files.items():
        if absolute.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder} holds the input {file}. Name another folder with -o.")
        own = file.suffix if file.suffix.lower() in OUTPUT_SUFFIXES else ".jsonl"
        found[file] = target = folder / absolute.relative_to(root).with_suffix(f".{to}" if to else own)
        if (other := sources.setdefault(str(target).casefold(), file)) != file:
            raise InputError(f"{other} and {file} would both be written to {target}. Rename one.")
    return found


def _files(path: Path) -> list[Path]:
    if not stands_for_many(path):
        return [path]
    if path.is_dir():
        # Excel keeps a ~$ file beside each open workbook.
        shown = (file for file in path.iterdir() if not file.name.startswith((".", "~$")))
        found = [file for file in shown if file.suffix.lower() in _READ_SUFFIXES]
        missing = f"{path} holds no file that ends in {', '.join(_READ_SUFFIXES)}."
    else:
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 - it may be absolute
        missing = f"No file matches {path}."
    if not (files := sorted(filter(Path.is_file, found))):
        raise InputError(missing)
    return files
