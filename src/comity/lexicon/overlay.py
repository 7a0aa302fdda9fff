"""The user's terms laid over a model's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from comity.errors import InputError
from comity.lexicon.lexicon import Lexicon, Match
from comity.lexicon.terms import State, Term, spelling
from comity.text.fold import Folder
from comity.text.words import without

_SYMBOL = re.compile(r"[@$*#%+|^~=<>]|!(?=\w)")


class Overlay:
    """A model's terms only explain. The user's active terms also flag, and allowed ones are hidden."""

    def __init__(self, model: Lexicon, user: Lexicon) -> None:
        self.user = user
        self.flagging = Lexicon(term for term in user.only("active") if term.origin != "shipped")
        self.hides = any(term.state == "allowed" for term in user)
        self._active = model.plus(user.only("active", "blocked", "allowed")).only("active")
        # With the active terms among them, the longer of two overlapping terms decides.
        self._hiding = user.only("active", "allowed")

    def visible(self, folded: str) -> str:
        """The text with allowed terms blanked out. Offsets stay."""
        if not self.hides:
            return folded
        allowed = (match[:2] for match in self._hiding.matches(folded) if match.term.state == "allowed")
        return without(folded, allowed, " ")

    def matches(self, visible: str, own: list[Match]) -> list[Match]:
        """The user's matches, which `flagging` found, and the model's in the rest of the text."""
        rest = without(visible, (match[:2] for match in own), "\n")
        return sorted(own + self._active.matches(rest), key=lambda match: match.start)


def decided(
    user: Lexicon, written: Iterable[str], state: State, norm: str | None, folder: Folder
) -> list[Term]:
    """The terms for the user's decision on some words. A proposal keeps its origin and evidence."""
    terms = []
    for words in written:
        plainly = undisguised(words, folder)
        term = user.get(spelling(plainly)) or Term(plainly)
        terms.append(replace(term, state=state, norm=norm or term.norm))
    return terms


def undisguised(written: str, folder: Folder) -> str:
    """A user's term with its symbols read as letters. Dropping them would turn "c++" into "c"."""
    spaced = all(len(word) == 1 for word in spelling(written).split())
    plainly = folder.fold(written).text if spaced or _SYMBOL.search(written) else written
    if symbol := _SYMBOL.search(plainly):
        raise InputError(
            f"A term is made of words, so {written!r} cannot have {symbol[0]!r}. Spell it plainly."
        )
    return plainly
