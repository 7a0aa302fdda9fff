"""A Twitch on the loopback that enforces the documented rules. The fixture `twitch` gives a running one.

    twitch.log_in()                                # as `modfox`, who moderates `examplefox`
    twitch.wait_joined("examplefox")
    said = twitch.say("examplefox", "ann", "hi")   # the message's id; `twitch.user_id("ann")` is hers
    twitch.by_hand("timeout", "examplefox", "ann", 60, moderator="modowl")
    twitch.fail(503, 429, "drop", "drop after", "503 after")   # the next moderation calls
    twitch.done        # what took effect through Helix, as `Done`; a delete with no id is a `clear`
    twitch.violations  # the rules that the client broke

The fixture `quick_twitch` is the same, with the connector's waits shortened.
"""

import asyncio
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import ThreadingHTTPServer

from serving import until
from websockets.asyncio.server import serve

from comity.platforms.tokens import TokenFile, Tokens
from comity.platforms.twitch import SCOPES
from fake_twitch.auth import CLIENT_ID, Auth
from fake_twitch.chat import Chat
from fake_twitch.events import Events
from fake_twitch.helix import Helix
from fake_twitch.web import Handler
from fake_twitch.world import Done, World, on_loop

__all__ = ["CLIENT_ID", "QUICK", "Done", "FakeTwitch", "running"]

#: For `comity.platforms.twitch.timing`.
QUICK = {
    "TICK": 0.02, "SILENCE": 0.1, "JOIN": 0.3, "HANDOVER": 0.05, "LOGIN": 0.05, "STREAMS": 0.2,
    "REFUSED": 0.3, "FIRST_RETRY": 0.02, "LONGEST_RETRY": 0.2,
}  # fmt: skip


class FakeTwitch(World):
    """:ivar settings: the four environment variables that lead here."""

    def __init__(self, loop):
        super().__init__(loop)
        self.auth, self.chat, self.events, self.helix = Auth(self), Chat(self), Events(self), Helix(self)
        self.settings = {}
        self.add_channel("examplefox")

    def log_in(self, login="modfox", scopes=SCOPES):
        """Leave tokens in COMITY_HOME, as `comity login twitch` does."""
        issued = self.auth.issue(login, list(scopes))
        expires = time.time() + issued["expires_in"]
        access, refresh = issued["access_token"], issued["refresh_token"]
        tokens = Tokens(CLIENT_ID, access, refresh, expires, list(scopes), login, self.user_id(login))
        TokenFile("twitch").save(tokens)

    def fail(self, *faults, path="/moderation"):
        """The next calls under a path get a status or "drop". With " after", they take effect first."""
        self.helix.faults.extend((path, str(fault)) for fault in faults)

    def wait_joined(self, *channels):
        until(lambda: all(map(self.chat.listeners, channels)))

    def wait_subscribed(self, *channels):
        until(lambda: all(map(self.events.subscribers, channels)))

    @on_loop
    def say(self, channel, author, text, **tags):
        """Underscores in a tag's name stand for hyphens."""
        return self.chat.say(channel, author, text, {k.replace("_", "-"): v for k, v in tags.items()})


@contextmanager
def running():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    twitch = FakeTwitch(loop)

    async def start():
        return [
            await serve(part.serve, "127.0.0.1", 0, close_timeout=0.2)
            for part in (twitch.chat, twitch.events)
        ]

    async def stop():
        for server in servers:
            server.close()
            await server.wait_closed()

    servers = asyncio.run_coroutine_threadsafe(start(), loop).result()
    web = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, twitch))
    threading.Thread(target=web.serve_forever, args=(0.02,)).start()
    irc, events = (f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in servers)
    http = f"http://127.0.0.1:{web.server_port}"
    urls = {"IRC": irc, "EVENTSUB": f"{events}/ws", "HELIX": f"{http}/helix", "AUTH": f"{http}/oauth2"}
    twitch.settings = {f"COMITY_TWITCH_{name}_URL": url for name, url in urls.items()}
    try:
        yield twitch
    finally:
        web.shutdown()
        web.server_close()
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
