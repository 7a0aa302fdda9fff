"""A site's word on a comment, kept as a decision of that site's community."""

import time
from uuid import uuid4

from sqlalchemy import select

from comity.message import Message
from comity.review import decisions
from comity.review.communities import add_channels
from comity.review.decisions import Decision
from comity.review.desk import Desk
from comity.review.items import new_item
from comity.store import messages as stored
from comity.store.columns import storable
from comity.store.schema import items, messages


def keep_feedback(desk: Desk, community: str, text: str, comment_id: str | None, decision: Decision) -> None:
    """Later feedback on the same comment replaces the earlier."""
    desk.communities.register(community)
    now = time.time()
    message = Message("", storable(text), now, f"feedback:{comment_id or uuid4().hex}")
    verdict = desk.communities.moderator(community).check(message.text)
    named = select(messages).where(messages.c.channel == community, messages.c.external_id == message.id)
    with desk.taking, desk.store.write() as connection:
        add_channels(connection, [community])
        if earlier := connection.execute(named).first():
            connection.execute(messages.delete().where(messages.c.id == earlier.id))
            connection.execute(items.delete().where(items.c.id == earlier.item_id))
        connection.execute(messages.insert(), stored.as_row(community, message, verdict, "feedback", now))
        decisions.record(
            desk, connection, new_item(connection, connection.execute(named).one(), "feedback"), decision
        )
