"""What is wrong with a rules file, in words for someone who is no programmer."""

import re
from collections.abc import Mapping
from typing import Any

from comity.rules.lines import Place
from comity.rules.norms import CHANNEL_NORMS, SCORES, SIGNALS
from comity.rules.schema import TABLES, RulesFile
from comity.rules.suggestions import did_you_mean

# What the parser's message and the line hold, and what that means. The first that fits is the cause.
_SLIPS = {
    r"\x00": "The file seems to be in UTF-16. Save it as UTF-8.",
    r"^Cannot (?:declare|overwrite)": "This is in the file already. Change it where it first stands.",
    r"\n[^#]*[“”„‘’«»]": 'It has curly quotes. Type straight ones (") in their place.',
    r"\n[^#]*[\xa0\u2000-\u200f\u202f\u3000\ufeff]": "It has a no-break or invisible space. Type it anew.",
    r"^(?:Unescaped|Invalid hex)": "Put text that has a backslash in single quotes, as '\\d+'.",
    r"(?i)= *(?:true|false|yes|no|on|off)\b": "Write true or false, in small letters.",
    r"= *\d+,\d": "Write a number with a point, as 0.6.",
    r"(?s)^Invalid value.*[=\[,\n] *[A-Za-z]|= *\d+ ?[a-z]": 'Put text in quotes, as "text".',
    r"^Unclosed array": "Put a comma after each item of a list, and ] at its end.",
    r"^(?:Illegal character|Unterminated)": "A closing quote may be missing.",
    r"^(?:Expected '='|Invalid statement)": "Write a setting as key = value, and start a note with #.",
}
_KINDS = {
    "bool_type": "true or false, without quotes",
    "float_type": "a number such as 0.6, without quotes",
    "int_type": "a whole number, without quotes",
    "string_type": "text in quotes",
    "list_type": 'a list in square brackets, as ["one", "two"]',
}
_TOP_KEYS = [key for key in RulesFile.model_fields if key not in TABLES]


def of_syntax(error: Exception, text: str) -> tuple[int, str]:
    """The line at which the parser gave up, and why."""
    lines = text.rstrip().split("\n")
    place = re.search(r"at line (\d+)", str(error))
    number = min(int(place[1]), len(lines)) if place else len(lines)
    said = str(error).rpartition(" (at ")[0] or "It is too deep or too long to read"
    shown = f"{said}\n{lines[number - 1][:1000]}"
    cause = next((cause for slip, cause in _SLIPS.items() if re.search(slip, shown)), f"{said}.")
    return number, f"this is not TOML. {cause}"


def of_value(error: Mapping[str, Any]) -> tuple[Place, str]:
    """The place and the cause of one of the validator's errors."""
    heading = error["loc"][2:] == ("[key]",)
    place = error["loc"][:-1] if heading else error["loc"]
    kind, key = error["type"], next(key for key in reversed(place) if isinstance(key, str))
    # `[norms.links]` and `links = false` are attempts at a switch, which the top of the file has not.
    if place[0] in TABLES and key in _TOP_KEYS and not heading and not isinstance(error["input"], bool):
        return place, (
            f"{key!r} stands under {_header(place[:-1])}, which makes it part of that table. Move it to the "
            "top of the file, above the first heading in square brackets."
        )
    if kind == "value_error":
        return place, str(error["ctx"]["error"])
    if kind == "extra_forbidden":
        return place, _stray(place, key)
    if kind == "missing":
        return place, f"the key {key!r} is missing."
    if place[0] in ("terms", "patterns") and len(place) < 3:
        first = "text" if key == "terms" else "regex"
        return place, f"each of the {key} must be a table: a line [[{key}]], then {first} = '...' under it."
    if kind in ("model_type", "dict_type"):
        return place, f"{key!r} must be a table: a line {_header(place)}, with its keys under it."
    subject = f"an item of {key!r}" if isinstance(place[-1], int) else repr(key)
    return place, f"{subject} is the wrong kind of value. It must be {_KINDS[kind]}."


def _stray(place: Place, key: str) -> str:
    keys = (TABLES[str(place[0])] if len(place) > 1 else RulesFile).model_fields
    hint = did_you_mean(key, keys)
    if len(place) == 1 and (key in SCORES or key in CHANNEL_NORMS or key in SIGNALS):
        hint = f" Did you mean [{'signals' if key in SIGNALS else 'norms'}.{key}]?"
    elif not hint and (homes := [name for name, table in TABLES.items() if key in table.model_fields]):
        hint = f" It goes under {' or '.join(_header((name, 'NAME')) for name in homes)}."
    return f"the key {key!r} does not belong here.{hint} The keys are {', '.join(keys)}."


def _header(table: Place) -> str:
    if table[0] in ("terms", "patterns"):
        return f"[[{table[0]}]]"
    names = table[: 1 if table[0] == "penalties" else 2]
    return f"[{'.'.join(repr(str(name))[1:-1] for name in names)}]"
