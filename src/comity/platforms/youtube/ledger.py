"""A small JSON file in `COMITY_HOME` that all processes share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock

from comity.files import home, replacing


@contextmanager
def ledger(name: str) -> Iterator[dict[str, Any]]:
    """Yield the file's entries under its lock, and save them if they change. A damaged file starts empty."""
    path = home() / "youtube" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            before = path.read_text(encoding="utf-8")
            entries = dict(json.loads(before))
        except (FileNotFoundError, ValueError, TypeError):
            before, entries = "{}", {}
        yield entries
        if (after := json.dumps(entries)) != before:
            with replacing(path) as draft:
                draft.write_text(after, encoding="utf-8")
