"""Chatty's logs. Chat starts with `<name>`, so no typed line can pass for a moderator's."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache

from comity.errors import InputError
from comity.message import Message, Removal
from comity.readers.logs.clock import Clock
from comity.readers.logs.lines import LineReader
from comity.readers.logs.reader import REMEMBERED, Event, length_seconds, roles, without_action

_SAID = re.compile(r"<([~@&!%$+^*?]{0,10})([^\s<>]+)(?: \((\w+)\))?>\*?(?: |$)")
_PREFIXES = {
    "~": "broadcaster",
    "@": "moderator",
    "&": "staff",
    "*": "staff",
    "!": "vip",
    "%": "subscriber",
    "^": "bot",
}
_BANNED = re.compile(r"(\w+)(?: \((\d+)s\))?(?: \[(.*?)\])?(?: \{[^{}]*\})?(?:, (?=\w+(?:$|, | [(\[{]))|$)")
_DELETED = re.compile(r"(\w+) \(")
_BETWEEN = re.compile(r"\), \w+ \(")
#: The most entries that Chatty puts on a line.
_PACKED = 10
_ACTION = re.compile(r"(\w+) \(/?(\w+)(?: (\S+))?(?: (.*))?\)")
_LENGTH_AND_REASON = re.compile(r"(?:(\d+[smhdw]?)(?: |$))?(.*)")
_MESSAGE_ID = re.compile(r" ?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_JOINED = re.compile(r"(?:Joining|You have joined) #(\w+)")
_CATEGORY = re.compile(r"\(((?:[^()]|\([^()]*\))+)\)~$")
_OTHER = re.compile(r"(?:JOIN|PART|MOD|UNMOD|VIEWERS|BITS): |Viewerstats |\[[\w /-]+\] ")


class Chatty(LineReader):
    format = "Chatty"
    sign = re.compile(r"<[^\s<>/]+(?: \(\w+\))?>\*? \S|(?:BAN|DELETED|MOD_ACTION|JOIN|PART|MOD|UNMOD): ")
    header = re.compile(r"# Log started: (\S+ \d\S+)( [+-]\d+)?")

    def __init__(self, channel: str, clock: Clock) -> None:
        super().__init__(channel, clock)
        self._recent: deque[Message] = deque(maxlen=REMEMBERED)

    def read_body(self, body: str, time: float | None) -> Sequence[Event]:
        if said := _SAID.match(body):
            prefixes, name, login = said.groups()
            held = _roles(prefixes) if prefixes else ()
            message = Message(
                (login or name).lower(), body[said.end() :].rstrip(" "), self.clock.said(time), roles=held
            )
            self._recent.append(message)
            return (message,)
        body = body.rstrip()
        kind, _, rest = body.partition(": ")
        if kind == "BAN":
            return list(_bans(rest, self.clock.now))
        if kind == "DELETED":
            return list(self._deletions(rest))
        if kind == "MOD_ACTION":
            return _mod_action(rest, self.clock.now)
        if body.startswith("<"):
            raise InputError("the message's <name> is incomplete")
        if joined := _JOINED.match(body):
            self.channel = joined[1].lower()
        elif body.startswith("~") and body.endswith("~"):
            if (category := _CATEGORY.search(body[-200:])) and category[1] != "No game":
                self.category = category[1]
        elif not _OTHER.match(body):
            return self.notice(body, time)
        return ()

    def _deletions(self, entries: str) -> Iterator[Removal]:
        """A deleted text may itself hold "), name (", so what its author really said decides its end."""
        if not (entry := _DELETED.match(entries)) or not entries.endswith(")"):
            raise InputError("DELETED is not followed by name (text)")
        for left in reversed(range(_PACKED)):
            author, start = entry[1].lower(), entry.end()
            ends = [found.start() for found in _BETWEEN.finditer(entries, start) if left]
            said = {m.text.strip() for m in self._recent if m.author == author} if ends else set()
            ends.append(len(entries) - 1)
            end = next((end for end in reversed(ends[:100]) if entries[start:end].strip() in said), ends[0])
            yield Removal("delete", author, self.clock.now, text=without_action(entries[start:end]))
            if not (entry := _DELETED.match(entries, end + 3)):
                return


@lru_cache(maxsize=256)
def _roles(prefixes: str) -> tuple[str, ...]:
    return roles(_PREFIXES.get(prefix, "") for prefix in prefixes)


def _bans(entries: str, time: float) -> Iterator[Removal]:
    place = 0
    while place < len(entries):
        if not (entry := _BANNED.match(entries, place)):
            raise InputError("BAN is not followed by name (600s) [reason]")
        name, length, reason = entry.groups()
        seconds = length_seconds(length) if length else None
        yield Removal("timeout" if length else "ban", name.lower(), time, seconds=seconds, reason=reason)
        place = entry.end()


def _mod_action(written: str, time: float) -> Sequence[Removal]:
    if not (action := _ACTION.fullmatch(written)):
        raise InputError("MOD_ACTION is not followed by moderator (command)")
    moderator, command, author = (part.lower() for part in action.groups("")[:3])
    rest = action[4] or ""
    if not author:
        return ()
    if command in ("unban", "untimeout"):
        return (Removal("unban", author, time, moderator=moderator),)
    if command == "ban":
        return (Removal("ban", author, time, moderator=moderator, reason=rest or None),)
    if command == "timeout" and (parts := _LENGTH_AND_REASON.fullmatch(rest)):
        seconds = length_seconds(parts[1]) if parts[1] else None
        return (
            Removal("timeout", author, time, seconds=seconds, moderator=moderator, reason=parts[2] or None),
        )
    if command == "delete":
        return (Removal("delete", author, time, text=_MESSAGE_ID.sub("", rest) or None, moderator=moderator),)
    return ()
