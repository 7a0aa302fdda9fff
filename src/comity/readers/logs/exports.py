"""What the readers of JSON exports share. Any key of an export may be missing or of another type."""

from collections.abc import Sequence
from typing import Any

from comity.errors import InputError
from comity.readers.json_document import DECODER, cause
from comity.readers.logs.reader import Event, Reader

Fields = dict[str, Any]


class Line(str):
    """A line of JSON Lines that is yet to be parsed."""


class ExportReader(Reader):
    """Reads a JSON object a record."""

    @staticmethod
    def recognises(record: Fields, about: Fields) -> bool:
        """Whether this is the format of a record, and of the values that stand beside the records' array."""
        raise NotImplementedError

    def describe(self, about: Fields) -> None:
        """Take the channel and category from the values that stand beside the records' array."""

    def read(self, record: Any) -> Sequence[Event]:
        return self.read_fields(fields_of(record))

    def read_fields(self, record: Fields) -> Sequence[Event]:
        raise NotImplementedError


def fields_of(record: Any) -> Fields:
    if isinstance(record, Line):
        try:
            record = DECODER.decode(record)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON ({cause(error)})") from None
    if not isinstance(record, dict):
        raise InputError("not a JSON object")
    return record


def value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str | None:
    """A text that is not empty, or a whole number as text."""
    value = value_at(value, *keys)
    return str(value) if value and type(value) in (str, int) else None


def number_at(value: Any, *keys: str) -> float | None:
    if (value := value_at(value, *keys)) is None:
        return None
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{keys[-1]} is not a number") from None


def list_at(value: Any, *keys: str) -> list[Any]:
    value = value_at(value, *keys)
    return value if isinstance(value, list) else []


def texts_in(items: list[Any], *keys: str) -> tuple[str, ...]:
    """The distinct texts that a list's items have at these keys."""
    return tuple(dict.fromkeys(text for item in items if (text := text_at(item, *keys))))
