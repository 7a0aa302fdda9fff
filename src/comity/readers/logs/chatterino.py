"""Chatterino's logs, and any other lines of `name: text`."""

import re
from collections.abc import Sequence
from typing import Self

from comity.errors import InputError
from comity.message import Message, Removal, RemovalKind
from comity.readers.logs.clock import Clock
from comity.readers.logs.lines import LineReader
from comity.readers.logs.reader import Event, length_seconds, without_action

# A localized name is never ASCII, which keeps "Unrecognized command: /x" out.
_SAID = re.compile(r"( ?|[!-~]*[^\x00-\x7f]\S* )(\w+):(?: |$)")
_LOOSELY_SAID = re.compile(r"\s*([^\s:\"{\[#][^\s:]{0,39}(?: [^\s:]{1,30}){0,2}):(?:\s|$)")
_LENGTH = r"(?P<length>\d+ ?[a-z]*(?: \d+ ?[a-z]+){0,4})"
_WHERE = r"(?: in #?\w+)?"
_END = r"(?:\.?|: (?P<reason>.*?))(?: \(\d+ times\))?"
_ACTIONS: list[tuple[RemovalKind, re.Pattern[str]]] = [
    ("timeout", re.compile(rf"(?P<author>\w+) has been timed out(?: for {_LENGTH})?{_END}")),
    ("ban", re.compile(rf"(?P<author>\w+) has been (?:permanently )?banned{_END}")),
    ("delete", re.compile(r"A message from (?P<author>\w+) was deleted: ?(?P<text>.*)")),
    ("timeout", re.compile(rf"(?P<by>\w+) timed out (?P<author>\w+){_WHERE} for {_LENGTH}{_WHERE}{_END}")),
    ("ban", re.compile(rf"(?P<by>\w+) banned (?P<author>\w+){_WHERE}{_END}")),
    ("unban", re.compile(rf"(?P<by>\w+) (?:unbanned|untimedout) (?P<author>\w+){_WHERE}\.?")),
    ("delete", re.compile(rf"(?P<by>\w+) deleted message from (?P<author>\w+){_WHERE} saying: (?P<text>.*)")),
]


class Chatterino(LineReader):
    format = "Chatterino"
    sign = _SAID
    header = re.compile(r"# Start logging at (\S+ [\d:]+)(?: ?(?:UTC|GMT)?([+-][\d:]+))?")

    def __init__(self, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._keeps_spaces = False

    def start_as(self, rehearsed: Self) -> None:
        super().start_as(rehearsed)
        self._keeps_spaces = rehearsed._keeps_spaces

    def read_body(self, body: str, time: float | None) -> Sequence[Event]:
        if said := _SAID.match(body):
            author, text = said[2].lower(), body[said.end() :]
            is_about_author = not said[1] and text.startswith(f"{author} ")
            if not (removal := self._own_action(text) if is_about_author else None):
                return (Message(author, without_action(text.rstrip(" ")), self.clock.said(time)),)
        elif not (removal := described_removal(body, self.clock.now)):
            return self.notice(body, time)
        self._keeps_spaces = self._keeps_spaces or body.endswith(" ")
        return (removal,)

    def _own_action(self, text: str) -> Removal | None:
        """The action in "mod: mod banned name.", unless something shows that it was typed."""
        removal = described_removal(text, self.clock.now)
        if not (removal and removal.moderator and (": " in text or text.rstrip().endswith("."))):
            return None
        # Chatterino leaves a space after all but a deletion. Twitch strips it from a message.
        typed = self._keeps_spaces and removal.kind != "delete" and not text.endswith(" ")
        return None if typed else removal


class NamedLines(LineReader):
    """Lines of `name: text` from no program in particular."""

    format = "name: text lines"
    sign = _LOOSELY_SAID

    def read_body(self, body: str, time: float | None) -> Sequence[Event]:
        if said := _LOOSELY_SAID.match(body):
            return (Message(said[1], without_action(body[said.end() :].strip()), self.clock.said(time)),)
        if not (removal := described_removal(body, self.clock.now)):
            raise InputError("no name and colon before the text")
        return (removal,)


def described_removal(sentence: str, time: float) -> Removal | None:
    """The action that a sentence such as "name has been timed out for 10m." describes."""
    for kind, pattern in _ACTIONS:
        if found := pattern.fullmatch(sentence.rstrip()):
            part = found.groupdict().get
            text, length, moderator = part("text"), part("length"), part("by")
            return Removal(
                kind,
                found["author"].lower(),
                time,
                text=without_action(text).removesuffix("…") if text else None,
                seconds=length_seconds(length) if length else None,
                moderator=moderator.lower() if moderator else None,
                reason=part("reason") or None,
            )
    return None
