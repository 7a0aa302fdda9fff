"""The stored rules of a channel or of the whole server, and trying a change on recent chat."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, select

from comity.chat.batch import judge_chat
from comity.chat.channel import Channel
from comity.chat.verdict import ChatVerdict
from comity.errors import Conflict
from comity.moderator import Moderator
from comity.review.channels import recent_rows
from comity.review.desk import Desk
from comity.store import messages as stored
from comity.store.schema import channels, rules

MESSAGES_PREVIEWED = 2000
_CHANGES_SHOWN = 100


def get_rules(desk: Desk, channel: str) -> dict[str, Any]:
    """`text` is `None` where the channel has no rules of its own. `version` is 0 if it never had."""
    with desk.store.read() as connection:
        newest = select(rules).where(rules.c.channel == channel).order_by(rules.c.id.desc()).limit(1)
        row = connection.execute(newest).first()
    return {"channel": channel, "text": row.text if row else None, "version": row.id if row else 0}


def put_rules(
    desk: Desk, channel: str, text: str | None, actor: str, version: int | None = None
) -> dict[str, Any]:
    """:param version: the version that was edited. If another has been saved since, nothing changes."""
    desk.communities.trying(channel, channel, text)
    with desk.changing(actor, "change rules", channel) as connection:
        if version is not None and version != get_rules(desk, channel)["version"]:
            raise Conflict("Someone else has changed these rules since you read them.")
        added = rules.insert().values(channel=channel, text=text, created=time.time(), actor=actor)
        return {"channel": channel, "text": text, "version": connection.scalar(added.returning(rules.c.id))}


def preview(
    desk: Desk, channel: str, text: str | None, knowledge: Sequence[str] | None = None
) -> dict[str, Any]:
    """Replay recent chat under the present rules and under others, and give the verdicts that differ."""
    desk.communities.trying(channel, channel, text)
    with desk.store.read() as connection:
        rows = recent_rows(connection, channel, MESSAGES_PREVIEWED)
        settings = {row.name: row for row in connection.execute(select(channels))}
    present = {name: desk.communities.moderator(name) for name in {row.channel for row in rows}}
    # The server's rules reach only those channels that have none of their own.
    reached = [name for name in present if name == channel or get_rules(desk, name)["text"] is None]
    one_of_each = {present[name]: name for name in reached}
    tried = {alike: desk.communities.trying(name, channel, text) for alike, name in one_of_each.items()}
    proposed = present | {name: tried[present[name]] for name in reached}
    before = _replayed(rows, settings, present, None)
    after = _replayed(rows, settings, proposed, knowledge)
    changes = [
        {"message": stored.as_json(row), "before": old.to_dict(), "after": new.to_dict()}
        for row, old, new in zip(rows, before, after, strict=True)
        if (set(old.violations), old.action, old.seconds) != (set(new.violations), new.action, new.seconds)
    ]
    return {
        "messages": len(rows),
        "flagged_before": sum(verdict.flagged for verdict in before),
        "flagged_after": sum(verdict.flagged for verdict in after),
        "changed": len(changes),
        "changes": changes[: -_CHANGES_SHOWN - 1 : -1],
    }


def _replayed(
    rows: Sequence[Row[Any]],
    settings: dict[str, Row[Any]],
    moderators: dict[str, Moderator],
    knowledge: Sequence[str] | None,
) -> list[ChatVerdict]:
    copies = {name: Channel(name, moderator) for name, moderator in moderators.items()}
    for name in copies.keys() & settings.keys():
        copies[name].category, copies[name].live = settings[name].category, settings[name].live
        copies[name].use(moderators[name], settings[name].knowledge if knowledge is None else knowledge)
    return [
        judged.verdict
        for judged in judge_chat([(copies[row.channel], stored.as_message(row)) for row in rows])
    ]
