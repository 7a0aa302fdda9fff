"""One entry for each wave of near-copies."""

import heapq
from collections import OrderedDict
from dataclasses import dataclass, field

from comity.chat.verdict import Wave
from comity.message import Message
from comity.readers.logs.reader import remember
from comity.replaying.wording import shortened

WAVES_LISTED = 1000
_AUTHORS_NAMED = 50
_TEXT_CHARACTERS = 200


@dataclass(slots=True)
class Entry:
    """`authors` names the first of the `accounts`, and `text` is the first message."""

    id: str
    channel: str
    text: str
    start: float
    end: float
    accounts: int = 0
    messages: int = 0
    authors: list[str] = field(default_factory=list)


class Waves:
    def __init__(self) -> None:
        self.count = 0
        #: The entries of the latest waves come last.
        self._entries: dict[tuple[str, str], Entry] = {}
        self._members: OrderedDict[str, None] = OrderedDict()

    def add(self, channel: str, wave: Wave, message: Message) -> None:
        messages: tuple[Message, ...] = (message,)
        if not (entry := self._entries.pop((channel, wave.id), None)):
            self.count += 1
            first, *_ = messages = (*wave.earlier, message)
            time = first.time or 0.0
            entry = Entry(wave.id, channel, shortened(first.text, _TEXT_CHARACTERS), time, time)
        self._entries[channel, wave.id] = entry
        for one in messages:
            entry.messages += 1
            entry.end = max(entry.end, one.time or 0.0)
            if (member := f"{channel} {wave.id} {one.account}") not in self._members:
                remember(self._members, member, None)
                entry.accounts += 1
                if len(entry.authors) < _AUTHORS_NAMED:
                    entry.authors.append(shortened(one.author))
        if len(self._entries) > 4 * WAVES_LISTED:
            kept = [*self.largest(), *list(self._entries.values())[-2 * WAVES_LISTED :]]
            self._entries = {(entry.channel, entry.id): entry for entry in kept}

    def largest(self) -> list[Entry]:
        return heapq.nlargest(WAVES_LISTED, self._entries.values(), key=lambda e: (e.accounts, e.messages))
