"""What every platform's connector offers, and what it reports to."""

from typing import Literal, Protocol

from comity.errors import ComityError
from comity.message import Message, Removal
from comity.review.orders import Order


class PlatformError(ComityError):
    """A refusal that trying again will not mend. The message says what to do."""


class TryLater(ComityError):
    """An action that was surely not carried out, and may be sent again after `seconds`."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Unsure(ComityError):
    """An action that may or may not have been carried out."""


class Sink(Protocol):
    """One channel's listener. Its methods return at once."""

    def chat(self, event: Message | Removal, history: bool = False) -> None:
        """:param history: whether it was said before we came. Nothing may be done about such a message."""

    def stream(self, category: str | None, live: bool) -> None: ...

    def notice(self, kind: Literal["connected", "gap", "problem", "ended"], text: str) -> None:
        """How the connection stands, in words for a moderator. A gap says from when to when."""


class Connector(Protocol):
    """One for each platform, for all of its channels. A `target` is a Twitch login or a YouTube video id."""

    async def follow(self, target: str, sink: Sink) -> None:
        """Report the chat until cancelled or until it ends, reconnecting as needed. Each event comes once.

        The removals that `act` caused are left out. Raises `PlatformError` if the chat cannot be followed.
        """

    async def act(self, target: str, order: Order) -> str | None:
        """Send one action, once, waiting first if the platform's limits ask for that. Return its handle.

        What is so already, such as a deleted message or a banned account, counts as done.
        Raises `TryLater`, `Unsure` or `PlatformError`.
        """

    async def was_done(self, target: str, order: Order, since: float) -> bool | None:
        """Whether an action sent at `since` took effect, or `None` if there is no telling."""

    async def aclose(self) -> None: ...
