"""Self-hosted moderation for comments and live chat."""

from importlib import import_module
from typing import TYPE_CHECKING

from comity.errors import ComityError, InputError, ModelError, TextTooLong
from comity.version import __version__

if TYPE_CHECKING:
    from comity.message import Message, Removal
    from comity.moderator import Moderator
    from comity.verdict import Cause, Span, Verdict

# These load on first use, so that the command can see to Ctrl-C before anything slow is imported.
_MODULES = {
    "Cause": "verdict",
    "Message": "message",
    "Moderator": "moderator",
    "Removal": "message",
    "Span": "verdict",
    "Verdict": "verdict",
}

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


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'comity' has no attribute {name!r}")
    return getattr(import_module(f"comity.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
