"""Following one video's chat, poll by poll."""

import asyncio
from collections import OrderedDict
from dataclasses import replace
from typing import Any
from uuid import uuid4

from comity.message import Message, Removal
from comity.platforms.connector import Sink, TryLater, Unsure
from comity.platforms.journal import Journal
from comity.platforms.youtube.api import Api, Refused
from comity.platforms.youtube.clock import Clock
from comity.platforms.youtube.items import author_id, event_of, time_at
from comity.platforms.youtube.own import by_others
from comity.platforms.youtube.quota import POLL, RECHECK, Quota, Spent
from comity.platforms.youtube.videos import Over, Video, find
from comity.readers.logs.exports import list_at, text_at, value_at
from comity.readers.logs.reader import remember
from comity.replaying.wording import clock as written
from comity.replaying.wording import length

_PAGE = 2000
_USUAL_INTERVAL, _LONGEST_BACKOFF = 5, 60
# Before the stream is due, its waiting room is read this seldom.
_WAITING_ROOM = 300
_LOOK_AGAIN = 60
# The delay is told again when it has changed by this factor.
_NOTABLE = 1.5


class Reading:
    """:ivar video: is known from the first answer on."""

    def __init__(
        self, target: str, sink: Sink, api: Api, quota: Quota, journal: Journal, clock: Clock
    ) -> None:
        self.video: Video | None = None
        self._target, self._sink, self._name = target, sink, uuid4().hex
        self._api, self._quota, self._journal, self._clock = api, quota, journal, clock
        self._token: str | None = None
        self._seen: OrderedDict[str, None] = OrderedDict()
        self._banned: OrderedDict[str, float] = OrderedDict()
        self._polled: float | None = None
        self._looked, self._interval = 0.0, float(_USUAL_INTERVAL)
        self._live: bool | None = None
        self._told_delay: float | None = None
        self._trouble: type[Exception] | None = None
        self._failures = 0

    async def run(self) -> None:
        try:
            while True:
                await self._clock.sleep(await self._turn())
        except (Over, Refused) as error:
            ended = isinstance(error, Over) or error.reasons & {"liveChatEnded", "liveChatNotFound"}
            if not ended or self._polled is None:
                raise
            if self._token is None:
                self._gap(self._clock.now())
            if self._live:
                self._sink.stream(None, False)
            self._sink.notice("ended", "The chat has ended.")
        finally:
            await asyncio.to_thread(self._quota.leave, self._name)

    async def _turn(self) -> float:
        """Poll, and return the seconds until the next turn."""
        try:
            more = await self._poll()
        except Spent as spent:
            # Hours of chat would come late and use up the new day's units.
            self._token = None
            self._report(spent, str(spent))
            return min(spent.seconds, RECHECK)
        except (TryLater, Unsure) as error:
            self._failures += 1
            if self._failures > 1 or self._polled is None:
                self._report(error, f"{error} Comity keeps trying.")
            wait = error.seconds if isinstance(error, TryLater) else 0
            wait = max(wait, min(2 ** min(self._failures - 1, 10), _LONGEST_BACKOFF))
            return max(wait, await self._pace() if self._polled else 0)
        except Refused as refused:
            if "pageTokenInvalid" not in refused.reasons or self._token is None:
                raise
            self._token = None
            return self._interval
        wait = await self._pace()
        self._announce(wait)
        return self._interval if more else wait

    async def _poll(self) -> bool:
        """Return whether more is waiting."""
        if not self.video or not (self.video.live or self._clock.now() < self._looked + _LOOK_AGAIN):
            self.video, self._looked = await find(self._api, self._target), self._clock.now()
        query = {"liveChatId": self.video.chat_id, "part": "snippet,authorDetails", "maxResults": _PAGE}
        query |= {"pageToken": self._token} if self._token else {}
        page = await self._api.call("GET", "liveChat/messages", POLL, query)
        if not (token := text_at(page, "nextPageToken")):
            raise Unsure("YouTube's answer was not a page of chat.")
        if (live := self.video.live and not text_at(page, "offlineAt")) != self._live:
            self._sink.stream(None, live)
        items = [item for item in list_at(page, "items") if text_at(item, "id")]
        if self._token is None and items and not any(_key(item) in self._seen for item in items):
            self._gap(time_at(items[0], "snippet", "publishedAt") or self._clock.now())
        await self._deliver(items, history=self._token is None)
        self._token, self._polled, self._live, self._failures = token, self._clock.now(), live, 0
        millis = value_at(page, "pollingIntervalMillis")
        self._interval = millis / 1000 if isinstance(millis, int) and millis > 0 else _USUAL_INTERVAL
        return len(items) >= _PAGE

    async def _deliver(self, items: list[Any], history: bool) -> None:
        now, events = self._clock.now(), []
        for item in items:
            if _key(item) not in self._seen:
                remember(self._seen, _key(item), None)
                if event := event_of(item, now):
                    events.append((event, author_id(item)))
        removals = [(event, by) for event, by in events if isinstance(event, Removal)]
        others = await by_others(self._journal, self._target, removals) if removals else set()
        deletions = []
        for event, _ in events:
            if isinstance(event, Message):
                self._sink.chat(event, history)
            elif event in others and event.kind == "delete":
                deletions.append(event)
            elif event in others:
                remember(self._banned, event.author_id or "", event.time)
                self._sink.chat(event, history)
        for deletion in deletions:
            # A ban takes all of the account's messages with it, the harmless ones too.
            if (deletion.time or 0) > self._banned.get(deletion.author_id or "", 0):
                self._sink.chat(replace(deletion, time=now), history)

    async def _pace(self) -> float:
        now = self._clock.now()
        start = (self.video and self.video.start) or now
        early = 0 if self._live else min(start - now, _WAITING_ROOM)
        least = max(self._interval, early)
        return await asyncio.to_thread(self._quota.pace, self._name, self._target, start, least)

    def _announce(self, wait: float) -> None:
        if self._told_delay and 1 / _NOTABLE < wait / self._told_delay < _NOTABLE:
            return
        if wait <= self._interval:
            why = "which is as often as YouTube allows"
        elif not self._live:
            why = "to save the day's quota for the stream"
        else:
            why = f"so that the day's quota lasts a stream of {self._quota.budget.hours:g} h"
        delay = length(max(wait, 1))
        self._sink.notice("connected", f"Reading the chat every {delay}, {why}. A verdict can be that late.")
        self._told_delay, self._trouble = wait, None

    def _report(self, error: Exception, text: str) -> None:
        if type(error) is not self._trouble:
            self._sink.notice("problem", text)
        self._trouble, self._told_delay = type(error), None

    def _gap(self, until: float) -> None:
        if self._polled is not None and until > self._polled:
            first, last = (written(int(moment), True) for moment in (self._polled, until))
            self._sink.notice("gap", f"Chat from {first} to {last} UTC may be missing.")


def _key(item: Any) -> str:
    """A tombstone has the id of its message."""
    return f"{text_at(item, 'snippet', 'type')} {text_at(item, 'id')}"
