"""Where Twitch is, and how its channels are named."""

import re

from comity.errors import InputError
from comity.platforms.connector import PlatformError
from comity.platforms.web import configured_address

ADDRESSES = {
    "IRC": "wss://irc-ws.chat.twitch.tv:443",
    "EVENTSUB": "wss://eventsub.wss.twitch.tv/ws",
    "HELIX": "https://api.twitch.tv/helix",
    "AUTH": "https://id.twitch.tv/oauth2",
}
_CHANNEL = re.compile(
    r"[#@]?(\w{1,25})"
    r"|(?:https?://)?(?:\w+\.)?twitch\.tv/(?:(?:popout|embed|moderator|u)/)*"
    r"(?!(?:videos|directory)\b)(\w{1,25})(?:[/?#].*)?",
    re.ASCII,
)


def address(service: str) -> str:
    """The setting `COMITY_TWITCH_<service>_URL`, or else Twitch's own address."""
    return configured_address(f"COMITY_TWITCH_{service}_URL", ADDRESSES[service])


def channel_login(written: str) -> str:
    """The login in `Name`, `#name` or a channel's twitch.tv address. Raises `InputError` if there is none."""
    if not (found := _CHANNEL.fullmatch(written.strip().lower())):
        raise InputError(
            f"{written[:80]!r} is no Twitch channel. Give the name that follows twitch.tv/ in the channel's "
            "address: up to 25 letters, digits and underscores."
        )
    return found[1] or found[2]


def no_such_channel(name: str) -> PlatformError:
    return PlatformError(
        f"Twitch has no channel called {name}, or has suspended it. Check the name against the channel's "
        "address, twitch.tv/NAME."
    )
