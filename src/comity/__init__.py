"""Self-hosted moderation for comments and live chat."""

from comity.errors import ComityError, InputError, ModelError, TextTooLong
from comity.moderator import Moderator
from comity.verdict import Span, Verdict
from comity.version import __version__

__all__ = [
    "ComityError",
    "InputError",
    "ModelError",
    "Moderator",
    "Span",
    "TextTooLong",
    "Verdict",
    "__version__",
]
