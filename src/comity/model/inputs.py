"""What a chat classifier reads: a message, `[SEP]` and a context, as in Moon et al. 2023."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple, get_args

from comity.errors import InputError

Context = Literal["none", "user", "event", "utterance", "first", "category", "rule"]
Arrangement = Literal["text-first", "shuffled", "context-first", "with-category", "with-rule"]
_OF_MESSAGES = ("user", "event", "utterance", "first")
_MULTI_USER_MESSAGES = 5
# No encoder reads this far, so the rest is not worth folding.
_CHARACTERS = 1000


class Scene(NamedTuple):
    """A message in its two minutes of chat. Live, that chat ends with the message.

    :param text_at: the text at one of the `places`.
    :param own: the places of the author's earlier messages.
    """

    text_at: Callable[[int], str]
    places: range
    at: int
    own: Iterable[int]
    category: str | None


class Input(NamedTuple):
    """A separator stands between the text and each of the `extras`, and a space between an extra's texts."""

    text: str
    extras: tuple[tuple[str, ...], ...] = ()
    text_first: bool = True


@dataclass(frozen=True)
class Inputs:
    """:param size: how many messages of context. By default five, or all of the author's own."""

    context: Context = "none"
    size: int | None = None
    arrangement: Arrangement = "text-first"

    def __post_init__(self) -> None:
        for value, kind in ((self.context, Context), (self.arrangement, Arrangement)):
            if value not in get_args(kind):
                raise InputError(f"{value!r} is not one of {', '.join(get_args(kind))}.")
        if self.size is not None and self.size < 1:
            raise InputError(f"A context holds at least one message, not {self.size}.")
        if self.context not in _OF_MESSAGES and (self.size or self.arrangement != "text-first"):
            raise InputError(
                f"A size or an arrangement needs a context of messages: --context {', '.join(_OF_MESSAGES)}."
            )

    def adds(self, extra: Literal["category", "rule"]) -> bool:
        return self.context == extra or self.arrangement == f"with-{extra}"

    def of(self, scene: Scene, rule: str = "") -> Input:
        """:param rule: a rule's text. Only training knows one."""
        text, extras = scene.text_at(scene.at)[:_CHARACTERS], list[tuple[str, ...]]()
        if self.context in _OF_MESSAGES:
            said = [scene.text_at(place)[:_CHARACTERS] for place in self._places(scene)]
            if self.arrangement == "shuffled":
                Random(text.encode(errors="replace")).shuffle(said)
            extras.append(tuple(said))
        if self.adds("category"):
            extras.append(((scene.category or "")[:_CHARACTERS],))
        if self.adds("rule"):
            extras.append((rule,))
        return Input(text, tuple(extras), self.arrangement != "context-first")

    def _places(self, scene: Scene) -> Iterable[int]:
        if self.context == "user":
            return list(scene.own)[-(self.size or 0) :]
        size = self.size or _MULTI_USER_MESSAGES
        before, after = range(scene.places.start, scene.at), range(scene.at + 1, scene.places.stop)
        if self.context == "first":
            return before[:size]
        return [*before[-size:], *after[-size:]][-size:] if self.context == "event" else before[-size:]
