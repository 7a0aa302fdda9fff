"""What happens in a chat: messages, and what moderators do about them."""

from dataclasses import dataclass
from typing import Literal, get_args

from comity.errors import InputError

ROLES = ("broadcaster", "moderator", "staff", "bot", "vip", "subscriber", "shared_chat")

RemovalKind = Literal["delete", "timeout", "ban", "unban"]
_KINDS = get_args(RemovalKind)


@dataclass(frozen=True, slots=True)
class Message:
    """One chat message.

    :param time: seconds on any clock that the whole channel shares. By default, now.
    :param roles: any of `ROLES`. `shared_chat` marks a message that was sent in a partner's channel.
    :param reply_to: the author of the message that this one answers.
    :param first: whether this is the author's first message ever in the channel, if the platform says.
    :param emotes: the words that the platform shows as pictures.
    """

    author: str
    text: str
    time: float | None = None
    id: str | None = None
    author_id: str | None = None
    roles: tuple[str, ...] = ()
    reply_to: str | None = None
    first: bool | None = None
    emotes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.author, str) or not isinstance(self.text, str):
            raise InputError("A message's author and text must be str.")
        if self.time is not None and not (isinstance(self.time, int | float) and abs(self.time) < 1e12):
            raise InputError(f"A message's time must be a number of seconds, not {self.time!r}.")
        if self.roles and (isinstance(self.roles, str) or not set(self.roles).issubset(ROLES)):
            raise InputError(f"Roles must be a list of {', '.join(ROLES)}, not {self.roles!r}.")

    @property
    def account(self) -> str:
        """What tells one author from another. Names on YouTube and Discord are not unique."""
        return self.author_id or self.author.lower()


@dataclass(frozen=True, slots=True)
class Removal:
    """A moderator's or a bot's action on the platform. An `unban` reverses a ban or a timeout.

    It names its subject by whichever of `author`, `author_id` and `message_id` the platform gives.

    :param text: the deleted text or, if the log cuts it, its start.
    :param seconds: a timeout's length.
    """

    kind: RemovalKind
    author: str | None = None
    time: float | None = None
    author_id: str | None = None
    message_id: str | None = None
    text: str | None = None
    seconds: float | None = None
    moderator: str | None = None
    reason: str | None = None

    def __post_init__(self) -> None:
        if self.kind not in _KINDS:
            raise InputError(f"A removal's kind must be one of {', '.join(_KINDS)}, not {self.kind!r}.")

    def is_about(self, message: Message) -> bool:
        if self.message_id is not None and message.id is not None:
            return message.id == self.message_id
        if self.author_id is not None and message.author_id is not None:
            same = message.author_id == self.author_id
        else:
            same = self.author is not None and message.author.lower() == self.author.lower()
        return same and message.text.strip().startswith((self.text or "").strip().removesuffix("…"))
