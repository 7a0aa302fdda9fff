"""Which removals are Comity's own, so that no process takes them for a moderator's, even after a restart.

An action is noted before it is sent, since the chat may show it before the answer comes. The notes hold
digests, and no account's or message's id.
"""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from comity.message import Removal
from comity.platforms.youtube.clock import Clock
from comity.platforms.youtube.ledger import ledger

_KEPT, _MOST = 86_400, 5000
# How far apart our clock and YouTube's may put one action.
_SKEW = 120


class Own:
    """Every method blocks on its file. An action is given as the `Removal` that it would show up as."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    def sending(self, video: str, action: Removal, moderator_id: str | None) -> float:
        """Return the note's time, which `settle` takes."""
        now = self._clock.now()
        note = {"on": _subject(video, action), "seconds": action.seconds, "by": _digest(moderator_id)}
        with ledger("actions") as entries:
            kept = [old for old in entries.get("notes", ()) if old["time"] > now - _KEPT]
            entries["notes"] = [*kept[-_MOST:], note | {"time": now, "done": False}]
        return now

    def settle(self, video: str, action: Removal, sent: float, done: bool) -> None:
        """Note that an action was carried out, or forget one that surely was not."""
        with ledger("actions") as entries:
            notes = [note for note in _about(entries, video, action) if note["time"] == sent]
            if notes and done:
                notes[-1]["done"] = True
            elif notes:
                entries["notes"].remove(notes[-1])

    def was_done(self, video: str, action: Removal, since: float) -> bool | None:
        with ledger("actions") as entries:
            notes = [note for note in _about(entries, video, action) if note["time"] >= since - 1]
            if any(note["done"] for note in notes):
                return True
            forgotten = since < self._clock.now() - _KEPT or len(entries.get("notes", ())) > _MOST
            return None if notes or forgotten else False

    def others(self, video: str, removals: Sequence[tuple[Removal, str | None]]) -> list[Removal]:
        """The removals that Comity did not cause. Each is given with its moderator's id, and YouTube's time.

        The time of a deletion is that of its message.
        """
        with ledger("actions") as entries:
            notes: dict[str, list[dict[str, Any]]] = {}
            for note in entries.get("notes", ()):
                notes.setdefault(note["on"], []).append(note)
            return [removal for removal, by in removals if not _claim(notes, video, removal, by)]


def _claim(notes: dict[str, list[dict[str, Any]]], video: str, removal: Removal, by: str | None) -> bool:
    moment, own = removal.time or 0, notes.get(_subject(video, removal), [])
    if removal.kind != "delete":
        alike = [note for note in own if note["seconds"] == removal.seconds]
        own = [n for n in alike if abs(n["time"] - moment) < _SKEW and n["by"] in (None, _digest(by))]
    for note in own:
        note["done"] = True
    if removal.kind == "delete" and not own:
        # A ban or a timeout takes the account's earlier messages with it.
        bans = notes.get(_subject(video, Removal("ban", author_id=removal.author_id)), ())
        return any(moment < note["time"] + min(note["seconds"] or _SKEW, _SKEW) for note in bans)
    return bool(own)


def _about(entries: dict[str, Any], video: str, action: Removal) -> list[dict[str, Any]]:
    wanted = (_subject(video, action), action.seconds)
    return [note for note in entries.get("notes", ()) if (note["on"], note["seconds"]) == wanted]


def _subject(video: str, removal: Removal) -> str:
    return _digest(f"{video} {removal.message_id or removal.author_id}") or ""


def _digest(name: str | None) -> str | None:
    return name and blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
