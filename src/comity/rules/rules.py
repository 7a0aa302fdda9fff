"""Which norms flag, and from what score."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from comity.errors import InputError
from comity.rules.norms import ABUSE, DESCRIPTIVE, SCORES

FORMAT = 1
PRESETS = {"comments": ABUSE, "strict": tuple(score for score in SCORES if score not in DESCRIPTIVE)}


def thresholds(
    rules: str | Path, defaults: Mapping[str, float], trained: tuple[str, ...]
) -> dict[str, float]:
    """The threshold of each norm that a preset or a rules file switches on.

    :param defaults: the model's threshold for each of its scores.
    :param trained: scores that the user trained, which are on unless the file says otherwise.
    """
    described: dict[str, Any] = {"preset": rules} if rules in PRESETS else _read(Path(rules))
    chosen = {name: defaults[name] for name in (*PRESETS[described.get("preset", "comments")], *trained)}
    for name, norm in described.get("norms", {}).items():
        where = f"{rules}: [norms.{name}]"
        if name not in defaults:
            raise InputError(f"{where} is not a score of this model, which has {', '.join(defaults)}.")
        _check_keys(norm, {"enabled": [bool], "threshold": [float, int]}, where)
        chosen[name] = norm.get("threshold", defaults[name])
        if not 0 < chosen[name] <= 1:
            raise InputError(f"{where} has the threshold {chosen[name]}. It must be over 0 and at most 1.")
        if not norm.get("enabled", True):
            del chosen[name]
    return chosen


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"The rules {str(path)!r} are neither a file nor a preset ({', '.join(PRESETS)}).")
    try:
        described = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    _check_keys(described, {"format": [int], "preset": [str], "norms": [dict]}, str(path))
    if described.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path} has format {described['format']} and this Comity reads {FORMAT}. Upgrade Comity."
        )
    if described.get("preset", "comments") not in PRESETS:
        raise InputError(f"{path}: the preset {described['preset']!r} is not one of {', '.join(PRESETS)}.")
    return described


def _check_keys(table: Any, kinds: Mapping[str, list[type]], where: str) -> None:
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table with the keys {', '.join(kinds)}.")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"{where} has the key {key!r}. The keys are {', '.join(kinds)}.")
        if type(value) not in kinds[key]:
            raise InputError(f"{where}: {value!r} is the wrong kind of value for {key}.")
