"""Column names: comparing them, keeping them apart, and the usual ones for text."""

import re
import unicodedata
from collections.abc import Iterable

_USUAL_TEXT_NAMES = (
    "text comment comment_text comment_body body message message_text content "
    "tweet tweet_text full_text post review review_text text_original"
)


def name_key(name: str) -> str:
    """What "Comment Text", "comment_text" and "commentText" have in common."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name)).casefold()


def text_keys(wanted: str | None = None) -> frozenset[str]:
    """The keys of the names that a text column goes by."""
    return frozenset(map(name_key, [wanted] if wanted else _USUAL_TEXT_NAMES.split()))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Name a nameless column by its place, and number a repeated name."""
    given = list(names)
    reserved = set(given)
    distinct: dict[str, None] = {}
    for place, name in enumerate(given, 1):
        if not name.strip() or name in distinct:
            name = f"{name if name.strip() else 'column'}_{place}"
            while name in reserved:
                name += "_"
            reserved.add(name)
        distinct[name] = None
    return list(distinct)


def listed(names: Iterable[str], limit: int = 20) -> str:
    """Names for a one-line message."""
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:limit]) + (f" and {len(shown) - limit:,} more" if len(shown) > limit else "")
