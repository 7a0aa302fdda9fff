"""YouTube Live: read with an API key or a login, and act with a login.

    target = video_id("https://youtu.be/aB3_dE6-gH9")   # InputError if it is no video's address
    youtube = YouTube()                                 # a Connector
    refusal(order)                                      # why YouTube cannot do this, or None
    youtube.quota.status()                              # the day's units and the delay, as plain data

    login = Login()
    login.save_key(key)                                 # enough for reading
    code = await login.start(client_id, client_secret)  # show code.address and code.user_code
    await login.finish(code)                            # returns the status
    login.status()                                      # plain data, with no secret in it
    await login.logout()

A connector finds a new key or login by itself. The methods that are not `async` use small files, and block.
"""

from comity.platforms.youtube.acting import refusal
from comity.platforms.youtube.login import DeviceCode, Login
from comity.platforms.youtube.quota import Budget
from comity.platforms.youtube.videos import video_id
from comity.platforms.youtube.youtube import YouTube

__all__ = ["Budget", "DeviceCode", "Login", "YouTube", "refusal", "video_id"]
