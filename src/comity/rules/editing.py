"""Changing one norm's action in a rules file, and leaving the rest of it as it was written."""

import re
import tomllib
from contextlib import suppress

from comity.errors import InputError
from comity.rules.actions import Action
from comity.rules.lines import Lines


def with_action(text: str, norm: str, action: Action) -> str:
    """:param text: a valid rules file."""
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    wanted, setting = tomllib.loads("\n".join(lines)), f'action = "{action}"'
    table = wanted.setdefault("norms", {}).get(norm)
    at = Lines("\n".join(lines)).of(("norms", norm, "action")) - 1
    if table is None:
        lines += f'[norms."{norm}"]', setting, ""
    elif "action" in table:
        lines[at] = setting
    else:
        lines.insert(at + 1, setting)
    wanted["norms"][norm] = (table or {}) | {"action": str(action)}
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(edited := "\n".join(lines)) == wanted:
            return edited
    raise InputError(
        f"The rules have no heading [norms.{norm}] of its own. Set the action on the Rules page."
    )
