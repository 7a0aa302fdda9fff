"""A stage's majority labels as the events file that `comity train` reads, with no chatter's name in it."""

import json
import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from comity.chat.window import WINDOW_SECONDS
from comity.review.annotation.agreement import at_stage, by_event, majority, majority_target
from comity.review.annotation.stages import DONE, REMOVAL, removal_of, row_of, said, stage_of
from comity.review.decisions import BY_PEOPLE
from comity.review.desk import Desk
from comity.store import audit
from comity.store import messages as stored
from comity.store.database import upsert
from comity.store.schema import channels, decisions, messages
from comity.store.schema_annotation import annotations
from comity.training.chat.events import MARK, NON_IDENTIFIABLE, VERSION

_WORD = r"\w+"


def export(desk: Desk, channel: str, stage: int, actor: str) -> str:
    """Whoever has these labels has seen them, so their events are closed to the actor."""
    with desk.store.read() as connection:
        given = by_event(connection, channel)
        found = {item: _event(connection, at_stage(rows, stage)) for item, rows in given.items()}
    events: dict[int, dict[str, Any]] = {
        item: event | {"stage": stage} for item, event in found.items() if event
    }
    with desk.store.write() as connection:
        for item, rows in by_event(connection, channel).items():
            if item in events and (due := stage_of(rows, actor)) != DONE:
                left = upsert(connection, annotations).values(row_of(item, rows[0].message_id, actor, due))
                connection.execute(left.on_conflict_do_nothing())
        audit.record(connection, actor, "export labels", channel, stage=stage, events=len(events))
    chat = [one for event in events.values() for one in (*event["before"], event["message"], *event["after"])]
    named = {event["channel"] for event in events.values()}
    aliases = _Aliases((one["author"] for one in chat), named, desk.communities.model.vocabulary)
    for one in chat:
        one.update(author=aliases.of(one["author"]), text=aliases.within(one["text"]))
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events.values())


def _event(connection: Connection, labels: Sequence[Row[Any]]) -> dict[str, Any] | None:
    if not (norms := majority([row.norms for row in labels])):
        return None
    message = connection.execute(select(messages).where(messages.c.id == labels[0].message_id)).one()
    removal = removal_of(connection, message)
    # Training takes every event for a removal.
    if not removal and norms == [NON_IDENTIFIABLE]:
        return None
    context = stored.context(connection, message)
    around = {row.item_id for row in (*context["before"], *context["after"]) if row.item_id}
    removed = set(
        connection.scalars(select(decisions.c.item_id).where(decisions.c.item_id.in_(around), REMOVAL))
    )
    return {
        MARK: VERSION,
        "norms": norms,
        # Under the key "target", training would take the file for a table of labels.
        "aimed_at": majority_target(labels) if "harassment" in norms else None,
        "annotators": len(labels),
        "message": said(message),
        "action": _action(removal, message) if removal else {},
        "channel": message.channel,
        "category": connection.scalar(select(channels.c.category).where(channels.c.name == message.channel)),
        **{
            part: [said(row) | ({"removed": True} if row.item_id in removed else {}) for row in context[part]]
            for part in ("before", "after")
        },
    }


def _action(removal: Row[Any], message: Row[Any]) -> dict[str, Any]:
    return {
        "kind": removal.action if removal.action in ("timeout", "ban") else "delete",
        "time": round(message.time + min(removal.created - message.received, WINDOW_SECONDS), 3),
        "by": "person" if removal.source in BY_PEOPLE else "bot",
    }


class _Aliases:
    """In a text, a name is replaced after an @, and also without one unless it is an ordinary word."""

    def __init__(self, authors: Iterable[str], kept: Container[str], ordinary: Container[str]) -> None:
        self._kept, self._given = kept, dict[str, str]()
        names = {author.removeprefix("@").lower() for author in authors}
        self._bare = {name for name in names if len(name) > 2 and name not in ordinary}
        # Any other name is found as a word.
        odd = sorted((name for name in self._bare if not re.fullmatch(r"\w+", name)), key=len, reverse=True)
        self._pattern = re.compile(rf"(?<!\w)(@?)({'|'.join([*map(re.escape, odd), _WORD])})(?!\w)", re.I)

    def of(self, name: str) -> str:
        return self._given.setdefault(name.removeprefix("@").lower(), f"user{len(self._given) + 1}")

    def within(self, text: str) -> str:
        return self._pattern.sub(self._replaced, text)

    def _replaced(self, found: re.Match[str]) -> str:
        """The channel's name stays, since it tells whom a message is aimed at."""
        name = found[2].lower()
        named = (found[1] or name in self._bare) and name not in self._kept
        return found[1] + self.of(name) if named else found[0]
