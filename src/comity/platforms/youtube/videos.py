"""Finding a video's live chat."""

import re
from typing import NamedTuple

from comity.errors import InputError
from comity.platforms.connector import PlatformError
from comity.platforms.youtube.api import Api
from comity.platforms.youtube.items import time_at
from comity.platforms.youtube.quota import LOOKUP
from comity.readers.logs.exports import list_at, text_at, value_at
from comity.replaying.wording import shortened

_ID = r"(?!live_stream|videoseries)(?-i:[A-Za-z0-9_-]{11})"
_ADDRESS = re.compile(
    r"(?:(?:https?://)?(?:\w+\.)?"
    r"(?:youtu\.be/|youtube(?:-nocookie)?\.com/(?:(?:live|embed|shorts|video|v)/|\w*/?\?(?:[^#]*&)?v=)))?"
    rf"({_ID})(?:[/?&#].*)?",
    re.IGNORECASE,
)


class Video(NamedTuple):
    """:param start: when the stream began, or is due to."""

    chat_id: str
    live: bool
    start: float | None


class Over(PlatformError):
    """A stream that has ended."""


def video_id(written: str) -> str:
    """The id in any usual address of a video, or an id as it is."""
    if found := _ADDRESS.fullmatch(written.strip().strip("<>\"'")):
        return found[1]
    raise InputError(
        f"{shortened(written, 80)!r} is not a YouTube video. Open the stream itself, not its channel, and "
        "copy its address, such as https://www.youtube.com/watch?v=aB3_dE6-gH9."
    )


async def find(api: Api, video: str) -> Video:
    answer = await api.call("GET", "videos", LOOKUP, {"id": video, "part": "liveStreamingDetails"})
    if not (items := list_at(answer, "items")):
        raise PlatformError(
            f"YouTube has no public video {video}. Copy the stream's address again: capitals matter."
        )
    if not (details := value_at(items[0], "liveStreamingDetails")):
        raise PlatformError(f"The video {video} is not a live stream. Give the address of one.")
    if text_at(details, "actualEndTime"):
        raise Over(
            f"The stream {video} is over. Each stream has an address of its own: give the present one. To "
            "judge a finished chat, save it with yt-dlp and use comity replay."
        )
    if not (chat_id := text_at(details, "activeLiveChatId")):
        raise PlatformError(f"The chat of {video} is switched off. Switch it on in YouTube Studio.")
    started = time_at(details, "actualStartTime")
    return Video(chat_id, started is not None, started or time_at(details, "scheduledStartTime"))
