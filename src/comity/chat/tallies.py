"""Dictionaries that do not outgrow what they count."""

from collections.abc import Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def count_down(counts: dict[str, int], key: str) -> None:
    if left := counts.pop(key) - 1:
        counts[key] = left


def refreshed(table: dict[Key, Value], key: Key, default: Value, most: int) -> Value:
    """The key's value, which is now the newest. Past `most` keys, the oldest goes."""
    table[key] = value = table.pop(key, default)
    if len(table) > most:
        del table[next(iter(table))]
    return value
