"""The accounts that one action on a wave would hit, and taking one of them out."""

from typing import Any

from sqlalchemy import select

from comity.errors import Conflict
from comity.review import queue
from comity.review.desk import Desk
from comity.review.items import new_item
from comity.store import audit
from comity.store.schema import items, messages


def accounts(desk: Desk, item_id: int) -> list[dict[str, Any]]:
    """Regulars and those with a role come first, since they are the likeliest to be there by mistake."""
    said = select(
        messages.c.account, messages.c.author, messages.c.text, messages.c.roles, messages.c.regular
    )
    with desk.store.read() as connection:
        rows = connection.execute(said.where(messages.c.item_id == item_id).order_by(messages.c.id))
        found = {row.account: row._asdict() | {"roles": row.roles or []} for row in rows}
    return sorted(found.values(), key=lambda one: not (one["regular"] or one["roles"]))


def spare(desk: Desk, item_id: int, account: str, actor: str) -> None:
    """Each of the account's messages becomes an item of its own."""
    with desk.store.write() as connection:
        wave = connection.execute(select(items).where(items.c.id == item_id)).first()
        held = queue.messages_of(connection, item_id)
        own = [message for message in held if message.account == account]
        if not wave or wave.state != "pending":
            raise Conflict("This wave has already been decided.")
        if len(own) == len(held):
            raise Conflict("This is the wave's last account. Approve the wave to spare it.")
        moved = [new_item(connection, message, wave.reason, wave.norms.split()) for message in own]
        audit.record(connection, actor, "take out of wave", wave.channel, item=item_id)
    queue.announce(desk, [item_id, *moved])
