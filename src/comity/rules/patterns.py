"""Moderators' patterns. RE2 never backtracks, so its time grows with the text's length alone."""

from comity.errors import InputError
from comity.text.words import Range

# The size of a compiled pattern bounds the work for each character.
_LARGEST_PROGRAM = 3000


class Pattern:
    """A regular expression that ignores case."""

    def __init__(self, written: str) -> None:
        import re2  # few rules have patterns

        if "\b" in written:
            raise InputError("In double quotes, \\b is a backspace. Put the pattern in single quotes.")
        options = re2.Options()
        options.case_sensitive, options.log_errors, options.never_capture = False, False, True
        try:
            self._compiled = re2.compile(written, options)
        except re2.error as error:
            cause = " ".join(error.args[0].decode(errors="replace").split())
            raise InputError(
                f"{written!r} is no pattern ({cause}). Patterns are RE2, which has no look-around or "
                "back-references."
            ) from None
        if self._compiled.programsize > _LARGEST_PROGRAM:
            raise InputError(f"The pattern {written!r} is too large. Repeat less in it, or split it.")
        if any(not found[0] for text in ("", "a b") for found in self._compiled.finditer(text)):
            raise InputError(f"The pattern {written!r} matches the empty text, and so nearly any text.")
        self.written = written

    def __repr__(self) -> str:
        return f"Pattern({self.written!r})"

    def find(self, text: str) -> Range | None:
        found = self._compiled.search(text.encode(errors="replace").decode())
        return found.span() if found else None
