"""What Comity says about one message in a channel."""

from dataclasses import dataclass
from typing import Any

from comity.message import Message
from comity.rules.actions import Kind
from comity.rules.norms import Target
from comity.verdict import Verdict


@dataclass(frozen=True, slots=True, eq=False)
class Wave:
    """Near-copies from many accounts. `earlier` are those that came before there were enough to tell."""

    id: str
    earlier: tuple[Message, ...]


@dataclass(frozen=True, slots=True)
class ChatVerdict(Verdict):
    """A verdict in context. Its scores include the norms that need a channel.

    :param risk: the chance that the channel's moderators would remove the message.
    :param target: whom harassment or a threat is aimed at.
    :param action: what the rules ask for. `None` when the message is not flagged.
    :param seconds: the length of a timeout.
    :param urgency: the order for a person to look in, highest first. From 3, someone may be in danger.
    """

    risk: float = 0.0
    target: Target | None = None
    action: Kind | None = None
    seconds: int | None = None
    wave: Wave | None = None
    urgency: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        return Verdict.to_dict(self) | {
            "risk": self.risk,
            "target": self.target,
            "action": self.action,
            "seconds": self.seconds,
            "wave": self.wave.id if self.wave else None,
            "urgency": self.urgency,
        }
