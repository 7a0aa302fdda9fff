"""YouTube Live: `YouTube` reads chat and acts, and `Login` keeps the API key and the moderator's tokens."""

from comity.platforms.youtube.login import Login
from comity.platforms.youtube.quota import Budget
from comity.platforms.youtube.videos import video_id
from comity.platforms.youtube.youtube import YouTube

__all__ = ["Budget", "Login", "YouTube", "video_id"]
