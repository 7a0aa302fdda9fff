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
_LAYOUT = 'it must be laid out as {"format": 1, "terms": [{"term": "wet turnip"}]}.'
_KINDS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("term", "norm", "origin", "state", "parent"), str),
    **dict.fromkeys(("round", "score", "harmless"), (int, float)),
    "examples": list,
}


def dumps(terms: Iterable[Term]) -> str:
    """JSON with one term a line, leaving out evidence that a term does not have."""
    fields = (
        {key: value for key, value in asdict(term).items() if value not in (None, ())} for term in terms
    )
    lines = ",\n".join(json.dumps(found) for found in fields)
    return f'{{"format": {FORMAT}, "terms": [\n{lines}\n]}}\n'


def load(path: Path, plainly: Callable[[str], str] = str) -> Lexicon:
    """:param plainly: spells each term, for a file that a person may have written."""
    try:
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or not isinstance(version := stored.get("format"), int):
            raise InputError(_LAYOUT)
        if version != FORMAT:
            raise InputError(f"its format is {version} and this Comity reads {FORMAT}; upgrade Comity")
        if not isinstance(stored.get("terms"), list):
            raise InputError(_LAYOUT)
        return Lexicon(_term(fields, plainly) for fields in stored["terms"])
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as a Comity lexicon: {error}") from error


def _term(fields: object, plainly: Callable[[str], str]) -> Term:
    if not isinstance(fields, dict) or not isinstance(written := fields.get("term"), str):
        raise InputError(_LAYOUT)
    given = {key: value for key, value in fields.items() if value is not None}
    for key, value in given.items():
        if not isinstance(value, _KINDS.get(key, ())):
            raise InputError(f"the term {written!r} cannot have {key!r}: {json.dumps(value)}.")
    given["term"] = plainly(written)
    return Term(**given)


def load_export(path: Path) -> Lexicon:
    """The user's own terms in an export, which may hold a model's too."""
    return Lexicon(term for term in load(path) if not term.of_a_model)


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
