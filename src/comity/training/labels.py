"""Reading a label as people write it: 0 and 1, a word, or a share of votes."""

import math
import re
from typing import Any

from comity.errors import InputError
from comity.readers.names import listed, name_key
from comity.readers.tables import Table

_YES = "yes y true t toxic attack abusive abuse offensive hate hateful spam bad flagged removed rejected"
_NO = "no n false f ok okay clean normal neutral none harmless ham good fine safe approved benign"
_WORDS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_BLANK = ("", "na", "n/a", "nan", "null", "#n/a", "-")
_USUAL_NAMES = ("label", "labels", "toxic", "toxicity", "attack", "abusive", "target", "class")


def label_column(table: Table, name: str | None) -> str:
    if name is not None:
        return table.column(name)
    usual = [column for column in table.columns if name_key(column) in _USUAL_NAMES]
    if len(usual) != 1:
        raise InputError(
            f"{table.name}: which column holds the labels? Name one with --label: {listed(table.columns)}."
        )
    return usual[0]


def parse_label(cell: Any, positive: str | None = None) -> float | None:
    """A number from 0 to 1, or `None` for an empty cell.

    :param positive: the values that mean 1, between commas. All others then mean 0.
    """
    written = "" if cell is None else str(cell).strip().lower()
    if written in _BLANK:
        return None
    if positive is not None:
        return float(_plain(written) in map(_plain, positive.split(",")))
    word = name_key(written)
    if word in _WORDS:
        return _WORDS[word]
    if _WORDS.get(re.sub("^(not|non|no)", "", word)) == 1:
        return 0.0
    value = _number(written)
    if not 0 <= value <= 1:
        raise ValueError(f"the label {written[:40]!r} is not 0 or 1, yes or no, or a share from 0 to 1")
    return value


def _plain(value: str) -> str:
    """What "Not OK" and "not  ok", or "2" and "2.0", have in common."""
    return re.sub(r"(?<=\d)[.,]0+$", "", " ".join(value.lower().split()))


def _number(written: str) -> float:
    votes, _, voters = written.replace(",", ".").replace("%", "/100").partition("/")
    try:
        return float(votes) / float(voters or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan
