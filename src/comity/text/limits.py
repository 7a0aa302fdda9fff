"""The size limit on one text."""

from collections.abc import Sequence

from comity.errors import TextTooLong

MAX_TEXT_BYTES = 1_000_000


def check_size(text: str) -> None:
    """Refuse a text of more than `MAX_TEXT_BYTES` in UTF-8."""
    if len(text) > MAX_TEXT_BYTES or len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
        raise TextTooLong(f"The text is over the limit of 1 MB ({MAX_TEXT_BYTES:,} bytes of UTF-8). Split it.")


def check_sizes(texts: Sequence[str]) -> None:
    """Refuse a batch in which any text is too long. A character takes four bytes at most."""
    if max(map(len, texts), default=0) > MAX_TEXT_BYTES // 4:
        for text in texts:
            check_size(text)
