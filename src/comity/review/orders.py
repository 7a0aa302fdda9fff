"""What a platform can be told to do.

Twitch clears the whole chat on a delete with no id, and bans for good on a timeout with no length. Neither
can be written down here.
"""

from dataclasses import dataclass

from comity.errors import InputError
from comity.rules.actions import LONGEST_TIMEOUT


def _named(value: object) -> None:
    if not isinstance(value, str) or not value.strip():
        raise InputError("An action on a platform needs the id of its message or account.")


@dataclass(frozen=True)
class Delete:
    message_id: str

    def __post_init__(self) -> None:
        _named(self.message_id)


@dataclass(frozen=True)
class _OnAccount:
    author_id: str

    def __post_init__(self) -> None:
        _named(self.author_id)


@dataclass(frozen=True)
class Warn(_OnAccount):
    reason: str


@dataclass(frozen=True)
class Timeout(_OnAccount):
    seconds: int
    reason: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.seconds) is not int or not 1 <= self.seconds <= LONGEST_TIMEOUT:
            raise InputError(f"A timeout lasts from 1 to {LONGEST_TIMEOUT:,} seconds.")


@dataclass(frozen=True)
class Ban(_OnAccount):
    """:param again: whether an earlier try may have gone through, perhaps from another machine."""

    reason: str
    again: bool = False


@dataclass(frozen=True)
class Lift(_OnAccount):
    """Ends a ban or a timeout. `handle` is what the platform returned for that action."""

    handle: str | None = None


Order = Delete | Warn | Timeout | Ban | Lift
