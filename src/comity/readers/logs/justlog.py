"""The text that justlog and rustlog serve."""

import re
from collections.abc import Sequence
from typing import Self

from comity.errors import InputError
from comity.message import Message
from comity.readers.logs.chatterino import described_removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.lines import LineReader
from comity.readers.logs.reader import Event, without_action

_LINE = re.compile(r"#(\w+) (?:(\w*): ?)?")
_RUSTLOG_ACTION = re.compile(r"(\w+) has been (?:banned|timed out for \d+ seconds)")
_UNPADDED_DAY = re.compile(r"\[\d{4}-\d\d-\d ")


class Justlog(LineReader):
    format = "justlog"
    sign = re.compile(r"#\w+ \w*[: ]")

    def __init__(self, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        # rustlog writes a ban as if its subject had said it. In justlog, such a line was really typed.
        self._may_be_rustlog = True

    def start_as(self, rehearsed: Self) -> None:
        super().start_as(rehearsed)
        self._may_be_rustlog = rehearsed._may_be_rustlog

    def read(self, record: str) -> Sequence[Event]:
        if _UNPADDED_DAY.match(record):
            self._may_be_rustlog = False
        return super().read(record)

    def read_body(self, body: str, time: float | None) -> Sequence[Event]:
        if not (line := _LINE.match(body)):
            raise InputError("no #channel after the time")
        self.channel, author, text = line[1].lower(), (line[2] or "").lower(), body[line.end() :].rstrip(" ")
        if author:
            action = self._may_be_rustlog and _RUSTLOG_ACTION.fullmatch(text)
            if not action or action[1].lower() != author:
                return (Message(author, without_action(text), self.clock.said(time)),)
        if not (removal := described_removal(text, self.clock.now)):
            return self.notice(text, time)
        self._may_be_rustlog = self._may_be_rustlog and bool(author)
        return (removal,)
