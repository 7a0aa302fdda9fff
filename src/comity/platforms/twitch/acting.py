"""Carrying out an order through Helix, without undoing anything stronger."""

import time
from typing import Any

from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.journal import Deed
from comity.platforms.twitch.helix import Helix, Moderating, Refused
from comity.platforms.twitch.ledger import Ledger
from comity.platforms.twitch.room import Room
from comity.review.orders import Ban, Lift, Order, Timeout, Warn

# The handles of a ban or timeout: one that Comity gave, and one that a stronger one made needless.
_GIVEN, _NEEDLESS = "given", "needless"
_LONGEST_REASON = 500
_SCOPES = {"delete": "chat_messages", "warn": "warnings"}


def deed_of(channel: str, order: Order) -> Deed:
    reason = " ".join(getattr(order, "reason", "").encode(errors="replace").decode().split())
    if isinstance(order, Warn):  # Twitch takes no warning without a reason
        reason = reason or "Please keep to the channel's rules."
    return Deed.of(channel, order)._replace(reason=reason[:_LONGEST_REASON])


async def carry_out(helix: Helix, ledger: Ledger, room: Room | None, deed: Deed, order: Order) -> str | None:
    await ledger.load()
    where = await helix.moderating(deed.channel, f"moderator:manage:{_SCOPES.get(deed.kind, 'banned_users')}")
    deed = deed._replace(moderator_id=where.moderator_id)
    await helix.reserve()
    try:
        if room:
            await room.settled(deed.subject)
        async with ledger.turn(deed):
            given = not _is_needless(ledger, deed, order) and await _send(helix, ledger, deed, where)
    finally:
        helix.release()
    if isinstance(order, Ban) and order.again and not given:
        return None  # the ban that stands may be the earlier try's, and a lift with no handle is always sent
    return (_GIVEN if given else _NEEDLESS) if isinstance(order, Timeout | Ban) else None


def _is_needless(ledger: Ledger, deed: Deed, order: Order) -> bool:
    """On Twitch a timeout replaces a running one, and one call ends any ban or timeout."""
    known = ledger.sentence(deed.channel, deed.subject)
    if isinstance(order, Lift) and order.handle == _GIVEN and known and not known.ours:
        raise PlatformError(
            "A moderator has since banned or timed out this account, so Comity left it so. Lift it on Twitch."
        )
    if isinstance(order, Timeout):
        return known is not None and known.until >= time.time() + order.seconds
    return isinstance(order, Lift) and order.handle == _NEEDLESS


async def _send(helix: Helix, ledger: Ledger, deed: Deed, where: Moderating) -> bool:
    """Whether it is Comity's doing, as opposed to having been so already."""
    method, path, query, data = _request(deed)
    try:
        async with ledger.journal.sending(deed):
            await helix.send(method, path, where._asdict() | query, data and {"data": data})
    except Refused as refusal:
        if refusal.status == 409:
            raise TryLater("Someone else is changing the same account.", 1) from None
        if not _was_so(deed, refusal):
            raise
        if deed.kind == "unban":
            await ledger.keep(deed, time.time(), True)
        known = ledger.sentence(deed.channel, deed.subject)
        return deed.kind == "ban" and bool(known.ours if known else await ledger.journal.attempts(deed))
    await ledger.keep(deed, time.time(), True)
    return True


def _request(deed: Deed) -> tuple[str, str, dict[str, str], dict[str, Any] | None]:
    if deed.kind == "delete":
        return "DELETE", "/moderation/chat", {"message_id": deed.subject}, None
    if deed.kind == "unban":
        return "DELETE", "/moderation/bans", {"user_id": deed.subject}, None
    data: dict[str, Any] = {"user_id": deed.subject, "reason": deed.reason}
    if deed.kind == "warn":
        return "POST", "/moderation/warnings", {}, data
    return "POST", "/moderation/bans", {}, data if deed.kind == "ban" else data | {"duration": deed.seconds}


def _was_so(deed: Deed, refusal: Refused) -> bool:
    if deed.kind == "delete":
        return refusal.status == 404
    phrase = "not banned" if deed.kind == "unban" else "already banned"
    return refusal.status == 400 and phrase in refusal.said.lower()
