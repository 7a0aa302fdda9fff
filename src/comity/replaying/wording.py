"""Times, counts and names as the summary and the report word them."""

from datetime import datetime, timedelta
from functools import lru_cache

from comity.readers.logs import Log
from comity.readers.logs.stamps import DAY
from comity.verdict import Verdict

GROUP_LABELS = {
    "discrimination": "Discrimination",
    "hib": "Harassment",
    "privacy": "Privacy",
    "inappropriate": "Inappropriate",
    "off_topic": "Off topic",
    "spam": "Spam",
    "meta_rules": "Meta-rules",
    "incivility": "Incivility",
    "other": "Other",
}
_EPOCH = datetime(1970, 1, 1)
_FIRST_SECOND = int((datetime.min - _EPOCH).total_seconds())
_UNITS = (("d", DAY), ("h", 3600), ("min", 60), ("s", 1))


def moment(time: float | None, log: Log) -> str:
    """When a message came, on whatever clock the log has. With none, a message's time is its place."""
    if log.tick is None:
        return f"message {int(time or 0) + 1:,}"
    return clock(int(time or 0), log.dated)


@lru_cache(maxsize=256)
def clock(second: int, dated: bool) -> str:
    """A date and time in UTC, or a time that says how many midnights it has passed."""
    if dated:
        return str(_EPOCH + timedelta(seconds=max(second, _FIRST_SECOND)))
    days, rest = divmod(abs(second), DAY)
    return f"{f'+{days}d ' if days else ''}{'-' * (second < 0)}{timedelta(seconds=rest)}"


def stretch(start: float, end: float, log: Log) -> str:
    first, last = moment(start, log), moment(end, log)
    shared = first.rpartition(" ")[0] + " "
    words = first if first == last else f"{first} to {last.removeprefix(shared)}"
    return f"{words} UTC" if log.dated else words


def length(seconds: float) -> str:
    """In its two largest units, such as "2 h 5 min"."""
    parts, rest = list[str](), round(seconds)
    for unit, size in _UNITS:
        count, rest = divmod(rest, size)
        if count or parts:
            parts.append(f"{count:,} {unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0 s"


def reasons(verdict: Verdict) -> dict[str, str]:
    """The rules that fired, for each broken norm."""
    return {
        norm: shortened(", ".join(cause.detail for cause in verdict.causes if cause.norm == norm), 160)
        for norm in verdict.violations
    }


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def shortened(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
