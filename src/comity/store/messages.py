"""Stored messages, and the context around one."""

from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, select

from comity.chat.window import WINDOW_SECONDS
from comity.message import Message
from comity.store.schema import messages
from comity.verdict import Verdict

# How much context an item shows and keeps.
CHAT_BEFORE, CHAT_AFTER, AUTHOR_BEFORE = 25, 5, 10
_NAMED = select(messages).where(
    messages.c.channel == bindparam("channel"), messages.c.external_id == bindparam("id")
)


def named(connection: Connection, channel: str, message_id: str | None) -> Row[Any] | None:
    """The message with the id that its platform or its sender gave it."""
    return connection.execute(_NAMED, {"channel": channel, "id": message_id}).first()


def as_row(channel: str, message: Message, verdict: Verdict, source: str, now: float) -> dict[str, Any]:
    """The message must have its id and its time."""
    return {
        "channel": channel,
        "external_id": message.id,
        "received": now,
        "time": message.time,
        "account": message.account,
        "author": message.author,
        "author_id": message.author_id,
        "text": message.text,
        "roles": message.roles or None,
        "reply_to": message.reply_to,
        "first": message.first,
        "emotes": message.emotes or None,
        "source": source,
        "flagged": verdict.flagged,
        "verdict": verdict.to_dict(),
    }


def as_message(row: Row[Any]) -> Message:
    roles, emotes = tuple(row.roles or ()), tuple(row.emotes or ())
    return Message(
        row.author, row.text, row.time, row.external_id, row.author_id, roles, row.reply_to, row.first, emotes
    )


def as_json(row: Row[Any]) -> dict[str, Any]:
    return {
        "id": row.external_id,
        "author": row.author,
        "account": row.account,
        "text": row.text,
        "time": row.time,
        "roles": row.roles or [],
        "reply_to": row.reply_to,
        "first": row.first,
        "regular": row.regular,
        "item": row.item_id,
        "verdict": row.verdict,
    }


def context(connection: Connection, row: Row[Any]) -> dict[str, list[Row[Any]]]:
    """The chat before and after a message, and its author's earlier messages, each the oldest first."""
    if row.source == "feedback":  # a site's comments are no conversation
        return {"before": [], "after": [], "earlier": []}
    chat = select(messages).where(messages.c.channel == row.channel, messages.c.source != "feedback")
    before = chat.where(messages.c.id < row.id).order_by(messages.c.id.desc())
    after = chat.where(messages.c.id > row.id).order_by(messages.c.id)

    def near(query: Select[Any]) -> list[Row[Any]]:
        return [other for other in connection.execute(query) if abs(other.time - row.time) <= WINDOW_SECONDS]

    earlier = before.where(messages.c.account == row.account).limit(AUTHOR_BEFORE)
    return {
        "before": near(before.limit(CHAT_BEFORE))[::-1],
        "after": near(after.limit(CHAT_AFTER)),
        "earlier": list(connection.execute(earlier))[::-1],
    }
