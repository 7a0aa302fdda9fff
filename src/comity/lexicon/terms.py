"""A term, and where it came from."""

from dataclasses import dataclass
from typing import Literal, get_args

from comity.errors import InputError
from comity.text.characters import plain
from comity.text.words import WORD

Origin = Literal["shipped", "user", "learned"]
# active: matches. proposed: awaits a decision. blocked: never matches and is never proposed again.
# allowed: as blocked, and also hidden from the model, so that it cannot cause a flag.
State = Literal["active", "proposed", "blocked", "allowed"]

MAX_TERM_LENGTH = 200


def spelling(written: str) -> str:
    """The form in which a word or phrase is stored: plain lower-case words with single spaces."""
    return " ".join(WORD.findall(plain(written).lower()))


@dataclass(frozen=True, slots=True)
class Term:
    """A word or phrase. The fields from `parent` on are the evidence for a learned one.

    :param parent: the known term that this is a new spelling of.
    :param round: the round of training that found it.
    :param harmless: how many harmless texts it matched where it was found.
    """

    term: str
    norm: str = "harassment"
    origin: Origin = "user"
    state: State = "active"
    parent: str | None = None
    round: int | None = None
    score: float | None = None
    harmless: int | None = None
    examples: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.term) > MAX_TERM_LENGTH:
            raise InputError(
                f"A term may have {MAX_TERM_LENGTH} characters; this one has {len(self.term):,}."
            )
        if not (plainly := spelling(self.term)):
            raise InputError(f"The term {self.term!r} has no letters or digits.")
        for value, kind in ((self.origin, Origin), (self.state, State)):
            if value not in get_args(kind):
                raise InputError(
                    f"{value!r} of the term {plainly!r} is not one of {', '.join(get_args(kind))}."
                )
        object.__setattr__(self, "term", plainly)
        object.__setattr__(self, "examples", tuple(self.examples))

    @property
    def of_a_model(self) -> bool:
        """Such a term only explains. Taken for the user's, it would flag every text that holds it."""
        return self.origin == "shipped" or self.round is not None
