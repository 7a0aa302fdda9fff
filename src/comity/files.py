"""Where state lives, and how a file is replaced without ever being half written."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from comity.errors import InputError


def home() -> Path:
    """The folder for the user's state: `COMITY_HOME`, or else the user's data folder."""
    return Path(os.environ.get("COMITY_HOME") or user_data_path("comity", appauthor=False))


def check_writable(path: Path) -> None:
    """Refuse a place that `replacing` cannot write, before long work is spent on it."""
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryDirectory(dir=folder).cleanup()
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another place.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block ends without an error.

    A link stays a link, and a private file stays private.
    """
    target = path.resolve() if path.is_symlink() else path
    with _scratch_beside(target) as scratch:
        yield (draft := scratch / path.name)
        if target.is_file():
            draft.chmod(draft.stat().st_mode & (target.stat().st_mode | 0o700))
        draft.replace(target)


@contextmanager
def replacing_folder(folder: Path, stale: re.Pattern[str]) -> Iterator[Path]:
    """As `replacing`, for a folder. Old entries that the new one lacks are carried over, unless `stale`."""
    folder = folder.resolve()
    # Whatever is left in the scratch folder is deleted, so a swap that fails must move everything back.
    with _scratch_beside(folder) as scratch, ExitStack() as undo:
        (draft := scratch / "new").mkdir()
        yield draft
        moves = []
        if folder.exists():
            kept = (entry for entry in folder.iterdir() if not stale.fullmatch(entry.name))
            moves = [(entry, draft / entry.name) for entry in kept if not (draft / entry.name).exists()]
            moves.append((folder, scratch / "old"))
        for source, target in (*moves, (draft, folder)):
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".comity-") as scratch:
        yield Path(scratch)
