"""Counting the removals that are about no message in the log."""

from collections import OrderedDict

from comity.chat.channel import Channel
from comity.chat.setting import Judge
from comity.chat.window import WINDOW_SECONDS
from comity.message import Message, Removal
from comity.readers.logs.reader import remember


class Removals:
    """Logs repeat a ban: for each moderator who gave it, and again with the moderator's name."""

    def __init__(self) -> None:
        self.unmatched = 0
        self._latest: OrderedDict[str, float] = OrderedDict()

    def note(self, channel: str, removal: Removal, matched: bool) -> None:
        subject = removal.message_id or removal.author_id or (removal.author or "").lower()
        key, time = f"{channel} {subject} {hash(removal.text)}", removal.time or 0.0
        before = self._latest.pop(key, None)
        if removal.kind != "unban":
            remember(self._latest, key, time)
            self.unmatched += not matched and (before is None or abs(time - before) > WINDOW_SECONDS)


class WatchedChannel(Channel):
    def __init__(self, name: str, judge: Judge, removals: Removals) -> None:
        super().__init__(name, judge)
        self._removals = removals

    def removed(self, removal: Removal) -> Message | None:
        message = super().removed(removal)
        self._removals.note(self.name, removal, message is not None)
        return message
