"""What an order means on YouTube."""

from typing import Any

from comity.platforms.youtube.api import Api
from comity.platforms.youtube.quota import BAN, DELETE
from comity.readers.logs.exports import text_at
from comity.review.orders import Ban, Delete, Lift, Order, Timeout, Warn

LONGEST_TIMEOUT = 86_400
#: The refusals that say that there was nothing left to delete or to lift.
GONE = {"liveChatMessageNotFound", "liveChatBanNotFound"}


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


async def ban(api: Api, chat_id: str, order: Timeout | Ban) -> str | None:
    """Return a ban's handle. A timeout has none, since it cannot be lifted."""
    snippet: dict[str, Any] = {"liveChatId": chat_id, "bannedUserDetails": {"channelId": order.author_id}}
    if isinstance(order, Timeout):
        snippet |= {"type": "temporary", "banDurationSeconds": order.seconds}
    else:
        snippet |= {"type": "permanent"}
    answer = await api.call("POST", "liveChat/bans", BAN, {"part": "snippet"}, {"snippet": snippet})
    return text_at(answer, "id") if isinstance(order, Ban) else None


async def delete(api: Api, order: Delete) -> None:
    await api.call("DELETE", "liveChat/messages", DELETE, {"id": order.message_id})


async def lift(api: Api, order: Lift) -> None:
    await api.call("DELETE", "liveChat/bans", BAN, {"id": order.handle})
