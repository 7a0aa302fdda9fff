"""What an order means on YouTube."""

from typing import Any

from comity.message import Removal
from comity.platforms.youtube.api import Api, Refused
from comity.platforms.youtube.quota import BAN, DELETE, Cost
from comity.readers.logs.exports import text_at
from comity.review.orders import Ban, Delete, Lift, Order, Timeout, Warn

LONGEST_TIMEOUT = 86_400


def refusal(order: Order) -> str | None:
    """Why YouTube cannot carry out an order, if that is known without asking."""
    if isinstance(order, Warn):
        return "YouTube has no warnings. Delete the message or time its author out instead."
    if isinstance(order, Timeout) and order.seconds > LONGEST_TIMEOUT:
        return "A timeout on YouTube lasts a day at most. Choose 24 hours or less."
    if isinstance(order, Lift) and not order.handle:
        return (
            "On YouTube, Comity can lift only a ban that it made and has the id of. A timeout has to run "
            "out. Lift any other ban in YouTube Studio, under Settings, Community."
        )
    return None


def as_removal(order: Delete | Timeout | Ban) -> Removal:
    """How the chat will show an order."""
    if isinstance(order, Delete):
        return Removal("delete", message_id=order.message_id)
    if isinstance(order, Timeout):
        return Removal("timeout", author_id=order.author_id, seconds=order.seconds)
    return Removal("ban", author_id=order.author_id)


async def ban(api: Api, chat_id: str, order: Timeout | Ban) -> str | None:
    """Return a ban's handle. A timeout has none, since it cannot be lifted."""
    snippet: dict[str, Any] = {"liveChatId": chat_id, "bannedUserDetails": {"channelId": order.author_id}}
    if isinstance(order, Timeout):
        snippet |= {"type": "temporary", "banDurationSeconds": order.seconds}
    else:
        snippet |= {"type": "permanent"}
    answer = await api.call("POST", "liveChat/bans", BAN, {"part": "snippet"}, {"snippet": snippet})
    return text_at(answer, "id") if isinstance(order, Ban) else None


async def delete(api: Api, order: Delete) -> bool:
    """Return whether the message was still there."""
    return await _remove(api, "liveChat/messages", order.message_id, DELETE, "liveChatMessageNotFound")


async def lift(api: Api, order: Lift) -> None:
    await _remove(api, "liveChat/bans", order.handle, BAN, "liveChatBanNotFound")


async def _remove(api: Api, path: str, name: str | None, cost: Cost, gone: str) -> bool:
    try:
        await api.call("DELETE", path, cost, {"id": name})
    except Refused as refused:
        if gone not in refused.reasons:
            raise
        return False
    return True
