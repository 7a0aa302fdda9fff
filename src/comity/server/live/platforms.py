"""The platforms that a server can connect to."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from comity.platforms import twitch, youtube
from comity.platforms.connector import Connector

Name = Literal["twitch", "youtube"]


class Platform(NamedTuple):
    """:param target: finds the chat's name in what a person has pasted."""

    target: Callable[[str], str]
    connector: Callable[[], Connector]
    login: Callable[[], twitch.Login | youtube.Login]


PLATFORMS: dict[str, Platform] = {
    "twitch": Platform(twitch.channel_login, twitch.Twitch, twitch.Login),
    "youtube": Platform(youtube.video_id, youtube.YouTube, youtube.Login),
}
