"""Self-hosted moderation for comments and live chat."""

from comity.errors import ComityError, InputError, ModelError, TextTooLong
from comity.message import Message, Removal
from comity.moderator import Moderator
from comity.verdict import Cause, Span, Verdict
from comity.version import __version__

__all__ = [
    "Cause",
    "ComityError",
    "InputError",
    "Message",
    "ModelError",
    "Moderator",
    "Removal",
    "Span",
    "TextTooLong",
    "Verdict",
    "__version__",
]
