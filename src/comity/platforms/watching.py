"""Judging live chat as it comes, on any platform, with no database and no actions."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO, Never

from comity.chat.batch import judge_chat
from comity.chat.channel import Channel
from comity.message import Message, Removal
from comity.moderator import Moderator
from comity.platforms.connector import Connector, PlatformError
from comity.platforms.inbox import Heard, Inbox, InboxSink, Notice, Stream
from comity.platforms.recording import record
from comity.replaying.playback import Row

#: What was heard, in order, with a `Row` in place of each message.
Shown = list[tuple[str, Row | Removal | Stream | Notice]]


class Watch:
    """
    :param show: is given each batch, on a thread.
    :param file: takes a recording.
    """

    def __init__(
        self, moderator: Moderator, show: Callable[[Shown], None], explain: bool, file: BinaryIO | None = None
    ) -> None:
        self._moderator, self._show, self._explain, self._file = moderator, show, explain, file

    async def run(self, connector: Connector, targets: Sequence[str]) -> None:
        """Follow chats until all have ended, or until cancelled, and close the connector.

        Whatever has come by then is still judged. Raises `PlatformError` if the last chat ends with one.
        """
        inbox, left = Inbox[Never](), set(targets)

        async def follow(target: str) -> None:
            try:
                await connector.follow(target, InboxSink(inbox, target))
            except PlatformError as error:
                if left == {target}:
                    raise
                inbox.put(target, Notice("problem", str(error)))
            left.remove(target)

        following = asyncio.gather(*map(follow, dict.fromkeys(targets)))
        working = asyncio.create_task(self._work(inbox))
        try:
            await asyncio.wait((following, working), return_when=asyncio.FIRST_COMPLETED)
        finally:
            following.cancel()
            try:
                with suppress(asyncio.CancelledError):
                    await following
            finally:
                await connector.aclose()
                inbox.close()
                await working

    async def _work(self, inbox: Inbox[Never]) -> None:
        while batch := await inbox.take():
            await asyncio.to_thread(self._judge, batch)

    def _judge(self, batch: Sequence[tuple[str, Heard]]) -> None:
        if self._file:
            record(self._file, batch)
        events: list[tuple[Channel, Message | Removal]] = []
        for name, heard in batch:
            channel = self._moderator.channel(name)
            if isinstance(heard, Stream):
                channel.category, channel.live = heard
            elif not isinstance(heard, Notice):
                events.append((channel, heard))
        judged = iter(judge_chat(events, self._explain))
        self._show(
            [(name, Row(name, *next(judged)) if isinstance(one, Message) else one) for name, one in batch]
        )
