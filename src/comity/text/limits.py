"""The size limit on one text."""

from collections.abc import Iterable

from comity.errors import InputError, TextTooLong

MAX_TEXT_BYTES = 1_000_000
#: A text of this many characters is within the limit, since a character takes four bytes at most.
SURELY_SMALL = MAX_TEXT_BYTES // 4


def check_size(text: str) -> None:
    """Refuse a text of more than `MAX_TEXT_BYTES` in UTF-8."""
    if len(text) > MAX_TEXT_BYTES or len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
        raise TextTooLong(
            f"The text is over the limit of 1 MB ({MAX_TEXT_BYTES:,} bytes of UTF-8). Split it."
        )


def checked(texts: Iterable[str]) -> list[str]:
    """The texts as a list, refusing the batch if any is too long or is no text."""
    if isinstance(texts, str):
        raise InputError("Expected a list of texts and got one text. Put it in a list, or call check().")
    found = list(texts)
    if not all(issubclass(kind, str) for kind in set(map(type, found))):
        index = next(index for index, text in enumerate(found) if not isinstance(text, str))
        raise InputError(f"Text {index} is {type(found[index]).__name__}, not str.")
    if max(map(len, found), default=0) > SURELY_SMALL:
        for text in found:
            check_size(text)
    return found
