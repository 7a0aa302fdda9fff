"""Storing how a connection stands, its gaps, and the stream's category."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, func, select

from comity.replaying.wording import clock
from comity.review.desk import Desk
from comity.review.live.links import link_of, set_link
from comity.store.schema import channels, messages
from comity.store.schema_live import notices

_KEPT = 20


def begin(connection: Connection, channel: str, target: str) -> None:
    """Following starts. Whatever is stored from here on comes from this target."""
    if not (link := link_of(connection, channel)) or link.target != target:
        return
    if link.after is None:
        set_link(connection, channel, after=connection.scalar(select(func.max(messages.c.id))) or 0)
    if link.heard:
        # A crash loses what was received and not yet stored, so a gap begins at the last stored message.
        read = select(messages.c.time).where(
            messages.c.channel == channel, messages.c.source == link.platform
        )
        last = connection.scalar(read.order_by(messages.c.id.desc()).limit(1)) or 0
        set_link(connection, channel, heard=min(max(link.heard, last), time.time()), following=False)
    if link.state != "failed":
        set_link(connection, channel, state="starting", note=None)


def note(connection: Connection, channel: str, target: str, kind: str, text: str, when: float) -> int:
    """Return how many gaps this reports. `kind` is `gap` or the connection's new state."""
    if not (link := link_of(connection, channel)) or link.target != target:
        return 0
    gaps = [text] if kind == "gap" else []
    if kind == "connected" and not link.following:
        set_link(connection, channel, following=True, heard=when)
        if link.heard:
            start, end = clock(int(link.heard), True), clock(int(when) + 1, True)
            gaps.append(f"Comity was away for a time, so chat from {start} to {end} UTC may be missing.")
    if kind != "gap" and (kind, text) != (link.state, link.note):
        set_link(connection, channel, state=kind, note=text)
        _add(connection, link, kind, text, when)
    for gap in gaps:
        _add(connection, link, "gap", gap, when)
    return len(gaps)


def _add(connection: Connection, link: Row[Any], kind: str, text: str, when: float) -> None:
    connection.execute(notices.insert().values(channel=link.channel, time=when, kind=kind, text=text))
    alike = (notices.c.channel == link.channel) & (notices.c.kind == kind)
    newest = select(notices.c.id).where(alike).order_by(notices.c.id.desc()).limit(_KEPT)
    connection.execute(notices.delete().where(alike, notices.c.id.not_in(newest)))


def set_streams(desk: Desk, streams: Mapping[str, tuple[str | None, bool]]) -> None:
    """Each channel's category, where the platform knows one, and whether it is live."""
    query = select(channels.c.name, channels.c.category, channels.c.live)
    with desk.store.read() as connection:
        known = {
            row.name: row[1:] for row in connection.execute(query.where(channels.c.name.in_(list(streams))))
        }
    wanted = {name: (streams[name][0] or category, streams[name][1]) for name, (category, _) in known.items()}
    if changed := {name: new for name, new in wanted.items() if new != known[name]}:
        with desk.store.change() as connection:
            for name, (category, live) in changed.items():
                named = channels.update().where(channels.c.name == name)
                connection.execute(named.values(category=category, live=live))
        desk.communities.refresh()
