"""Where state lives, and how a file is replaced without ever being half written."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder for the user's state: `COMITY_HOME`, or else the user's data folder."""
    return Path(os.environ.get("COMITY_HOME") or user_data_path("comity", appauthor=False))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".comity-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        draft.replace(path)


@contextmanager
def replacing_folder(folder: Path, stale: re.Pattern[str]) -> Iterator[Path]:
    """As `replacing`, for a folder. Old entries that the new one lacks are carried over, unless `stale`."""
    with replacing(folder.resolve()) as draft:
        draft.mkdir()
        yield draft
        if folder.exists():
            for entry in folder.iterdir():
                if not (draft / entry.name).exists() and not stale.fullmatch(entry.name):
                    entry.rename(draft / entry.name)
            folder.resolve().rename(draft.with_name(f"{draft.name}.old"))
