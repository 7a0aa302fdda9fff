"""Which removals in a chat are Comity's own."""

from collections import defaultdict
from collections.abc import Sequence

from comity.message import Removal
from comity.platforms.journal import Attempt, Deed, Journal

# How far apart our clock and YouTube's may put one action.
_SKEW = 120


async def by_others(
    journal: Journal, video: str, removals: Sequence[tuple[Removal, str | None]]
) -> set[Removal]:
    """The removals that Comity did not cause. Each is given with its moderator's id, and YouTube's time.

    The time of a deletion is that of its message.
    """
    deeds = {
        one: Deed(video, one.kind, one.message_id or one.author_id or "", one.seconds, by)
        for one, by in removals
    }
    bans = {one: [Deed(video, kind, one.author_id or "") for kind in ("timeout", "ban")] for one in deeds}
    sent = defaultdict[str, list[Attempt]](list)
    for attempt in await journal.attempts(*deeds.values(), *(ban for two in bans.values() for ban in two)):
        sent[attempt.key].append(attempt)
    others, echoes = set(), []
    for removal, deed in deeds.items():
        when = removal.time or 0
        if own := [(attempt, when) for attempt in sent[deed.key] if _is_echo(attempt, deed, when)]:
            echoes += own
        elif deed.kind != "delete" or not any(_took(one, when) for b in bans[removal] for one in sent[b.key]):
            others.add(removal)
    await journal.echoed(echoes)
    return others


def _is_echo(attempt: Attempt, deed: Deed, when: float) -> bool:
    if deed.kind == "delete":
        return True
    return attempt.lasts(deed.seconds) and abs(attempt.sent - when) < _SKEW and attempt.is_signed_as(deed)


def _took(ban: Attempt, written: float) -> bool:
    """A ban or a timeout takes the account's earlier messages with it."""
    return written < ban.sent + min(ban.seconds or _SKEW, _SKEW)
