"""Each channel's category, and whether it is live."""

import asyncio
import time
from collections.abc import Mapping
from weakref import WeakKeyDictionary

from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.twitch import timing
from comity.platforms.twitch.helix import Helix
from comity.platforms.twitch.room import Room
from comity.readers.logs.exports import text_at, texts_in

_AT_ONCE = 100


async def report_streams(helix: Helix, rooms: Mapping[str, Room]) -> None:
    """Ask about each room when it is new and then once a minute, and pass on what has changed."""
    due: WeakKeyDictionary[Room, float] = WeakKeyDictionary()
    told: WeakKeyDictionary[Room, tuple[str | None, bool]] = WeakKeyDictionary()
    failures = 0
    while True:
        await asyncio.sleep(timing.backoff(failures) if failures else timing.LOGIN)
        now = time.monotonic()
        asked = [room for room in rooms.values() if "irc" in room.hearing and due.get(room, 0) <= now]
        try:
            states = await _states(helix, asked[:_AT_ONCE]) if asked else {}
        except (PlatformError, TryLater):
            failures += 1
            continue
        failures = 0
        due.update(dict.fromkeys(asked[:_AT_ONCE], now + timing.STREAMS))
        for room, state in states.items():
            if told.get(room) != state and rooms.get(room.name) is room:
                told[room] = state
                room.sink.stream(*state)


async def _states(helix: Helix, rooms: list[Room]) -> dict[Room, tuple[str | None, bool]]:
    by_id = {(await helix.moderating(room.name)).broadcaster_id: room for room in rooms}
    channels = await helix.call("GET", "/channels", {"broadcaster_id": list(by_id)})
    streams = await helix.call("GET", "/streams", {"user_id": list(by_id), "first": _AT_ONCE})
    live = texts_in(streams["data"], "user_id")
    categories = {text_at(one, "broadcaster_id"): text_at(one, "game_name") for one in channels["data"]}
    return {room: (categories.get(channel_id), channel_id in live) for channel_id, room in by_id.items()}
