"""Twitch: `Twitch` reads chat and acts, and `Login` keeps the moderator's tokens."""

from comity.platforms.twitch.addresses import channel_login
from comity.platforms.twitch.blocked_terms import BlockedTerm
from comity.platforms.twitch.client import Twitch
from comity.platforms.twitch.login import SCOPES, Login

__all__ = ["SCOPES", "BlockedTerm", "Login", "Twitch", "channel_login"]
