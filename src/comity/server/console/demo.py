"""`comity serve --demo`: an example chat, again and again, in a database that is thrown away."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from sqlalchemy import func, select

from comity.message import Message, Removal
from comity.readers.logs import open_log
from comity.review import channels, intake
from comity.review.desk import Desk
from comity.server.service import Service
from comity.store import users
from comity.store.schema import items, messages

EXAMPLE = Path(__file__).with_name("example.log")
_CHANNEL, _OWNER = "examplefox", "demo"
_KNOWLEDGE = ['The streamer bans the phrase "hurry up".', 'The streamer is also called "the fox".']
# The log's moderators decide what happens in its first seconds. The rest is left to the visitor.
_MODERATED_SECONDS = 240
_SPEED = 2
# An insult that this chat has coined and its moderators remove, so that a term is proposed.
_COINED = (
    "get grelled",
    "lol he got grelled again",
    "get grelled, new kid",
    "nobody wants you here, get grelled",
    "somebody needs to get grelled",
    "get grelled and stay gone",
    "you deserve to be grelled",
    "grelled, just like your whole family",
)


@contextmanager
def throwaway_home() -> Iterator[str]:
    """The URL of an empty database. The user's own terms and tokens are out of reach too."""
    with TemporaryDirectory(prefix="comity-demo-") as folder:
        os.environ["COMITY_HOME"] = folder
        yield f"sqlite:///{Path(folder, 'demo.db')}"


def set_up_demo(service: Service) -> str:
    """Fill the store, and have the chat go on while the server runs. Return the owner's password."""
    desk, password = service.desk, token_hex(16)
    users.join(desk.store, users.first_invitation(desk.store) or "", _OWNER, password)
    channels.change_channel(desk, _CHANNEL, _OWNER, knowledge=_KNOWLEDGE)
    with open_log(EXAMPLE) as log:
        events = [event for _, event in log]
    _play_past(desk, events)

    @asynccontextmanager
    async def playing() -> AsyncIterator[None]:
        task = asyncio.create_task(_play_on(service, events))
        try:
            yield
        finally:
            task.cancel()

    service.companions.append(playing)
    return password


def _play_past(desk: Desk, events: list[Message | Removal]) -> None:
    """The whole log, as if it had just ended."""
    start, shift = _time(events[0]), time.time() - _time(events[-1])
    past = [e for e in events if isinstance(e, Message) or _time(e) < start + _MODERATED_SECONDS]
    for number, text in enumerate(_COINED, 1):
        author, said = f"visitor_{number}", start + 25 * number
        past += Message(author, text, said), Removal("delete", author, said + 6, moderator="mod_one")
    past.sort(key=_time)
    intake.take(desk, [intake.Post(_CHANNEL, replace(event, time=_time(event) + shift)) for event in past])
    first = select(func.min(messages.c.time)).where(messages.c.item_id == items.c.id).scalar_subquery()
    with desk.store.write() as connection:
        connection.execute(messages.update().values(received=messages.c.time))
        connection.execute(items.update().values(created=first))


async def _play_on(service: Service, events: list[Message | Removal]) -> None:
    removed = {event.author for event in events if isinstance(event, Removal)}
    said = [event for event in events if isinstance(event, Message)]
    for turn in count(1):
        for before, message in zip([said[0], *said], said, strict=False):
            await asyncio.sleep((_time(message) - _time(before)) / _SPEED)
            # Those who were removed come back as new accounts, or they would soon count as regulars.
            account = f"{message.author}.{turn}" if message.author in removed else None
            await service.take([intake.Post(_CHANNEL, replace(message, time=None, author_id=account))])


def _time(event: Message | Removal) -> float:
    return event.time or 0
