"""Raw Twitch IRC, with or without tags."""

import re
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.irc_line import IrcLine, parse_line, to_event
from comity.readers.logs.lines import LineReader
from comity.readers.logs.reader import Event, remember

_OTHER_COMMANDS = re.compile(
    r"\d+|CAP|PASS|NICK|USER|JOIN|PART|QUIT|MODE|P[IO]NG|RECONNECT|HOSTTARGET|WHISPER|CLEARCHAT"
    r"|(?:USER)?NOTICE|(?:ROOM|USER|GLOBALUSER)STATE"
)


class Irc(LineReader):
    format = "Twitch IRC"
    sign = re.compile(r"(?:[<>] )?(?:(?:@\S+ )?:\S+ (?:[A-Z]{3,}|\d{3})(?: |$)|PING :)")

    def __init__(self, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._rooms: OrderedDict[str, None] = OrderedDict()
        #: The channel and id of the copy that was kept, by a shared message's source id and its copies' ids.
        self._kept: OrderedDict[str, tuple[str, str | None]] = OrderedDict()

    def read_body(self, body: str, time: float | None) -> Sequence[Event]:
        line = parse_line(body[2:] if body.startswith(("> ", "< ")) else body)
        if (room := line.tags.get("room-id")) and room not in self._rooms:
            remember(self._rooms, room, None)
        if time is None and (sent := line.time):
            time = self.clock.at(sent, 0.001, True)
        elif time is None:
            time = self.clock.said() if line.command == "PRIVMSG" else self.clock.now
        else:
            # One clock for the whole log, since only some lines have Twitch's.
            line.tags["tmi-sent-ts"] = line.tags["rm-received-ts"] = ""
        if not (event := to_event(line, time)):
            if not _OTHER_COMMANDS.fullmatch(line.command):
                raise InputError("not a command of Twitch IRC")
            return ()
        self.channel = line.channel or self.channel
        if isinstance(event, Removal):
            if event.message_id and event.message_id in self._kept:
                self.channel, kept = self._kept[event.message_id]
                event = replace(event, message_id=kept)
        elif line.tags.get("source-id") and self._is_double(line, event):
            return ()
        return (event,)

    def _is_double(self, line: IrcLine, message: Message) -> bool:
        """Shared chat sends a copy to each channel. Keep the home channel's, or else the first."""
        source = line.tags["source-id"]
        if line.foreign and line.tags["source-room-id"] in self._rooms and source not in self._kept:
            return True
        double = source in self._kept
        kept = self._kept[source] if double else (self.channel, message.id)
        for name in (source, message.id or source):
            remember(self._kept, name, kept)
        return double
