"""Lexicons on disk, and the one that belongs to the user."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path

from comity.errors import InputError
from comity.files import home, replacing
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term

FORMAT = 1


def dumps(terms: Iterable[Term]) -> str:
    """JSON with one term a line, leaving out evidence that a term does not have."""
    fields = (
        {key: value for key, value in asdict(term).items() if value not in (None, ())} for term in terms
    )
    lines = ",\n".join(json.dumps(found) for found in fields)
    return f'{{"format": {FORMAT}, "terms": [\n{lines}\n]}}\n'


def load(path: Path) -> Lexicon:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise InputError(
                f"its format is {stored['format']} and this Comity reads {FORMAT}; upgrade Comity"
            )
        return Lexicon(Term(**fields) for fields in stored["terms"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as a Comity lexicon: {error}") from error


def user_path() -> Path:
    return home() / "lexicon.json"


def load_user() -> Lexicon:
    return load(user_path()) if user_path().exists() else Lexicon()


def change_user(change: Callable[[Lexicon], Lexicon]) -> Lexicon:
    """Change the user's lexicon under a lock, so that two commands at once both take effect."""
    from filelock import FileLock  # slow to import, and readers need none

    home().mkdir(parents=True, exist_ok=True)
    with FileLock(home() / "lexicon.lock"), replacing(user_path()) as draft:
        changed = change(load_user())
        draft.write_text(dumps(changed))
    return changed
