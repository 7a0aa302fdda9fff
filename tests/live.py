"""A server that follows a channel of the local Twitch. conftest.py offers the fixtures to every test."""

from contextlib import contextmanager

import pytest
import serving
from serving import until

from comity.review.live import sending
from comity.server.live import sender, supervisor
from comity.store.schema_live import actions

CHANNEL = "examplefox"
RULES = """
preset = "twitch"
terms = [
  { text = "turnip", norm = "spoiler", action = "delete" },
  { text = "parsnip", norm = "spoiler", action = "timeout 10m" },
  { text = "radish", norm = "spoiler", action = "penalty" },
  { text = "beetroot", norm = "spoiler" },
  { text = "celery", norm = "begging", action = "ban" },
]
[penalties]
steps = ["warn", "timeout 10m", "ban"]
"""


class Live:
    """`beetroot` is flagged for review. The other vegetables of `RULES` ask for actions."""

    def __init__(self, server, twitch):
        self.server, self.twitch, self.call = server, twitch, server.call

    def connect(self, acting=True, rules=RULES, **more):
        self.call("PUT", "/rules", {"channel": CHANNEL, "text": rules})
        self.call("POST", "/live", {"platform": "twitch", "target": CHANNEL})
        self.set(acting=acting, **more)
        self.wait_connected()
        return self

    def wait_connected(self):
        self.twitch.wait_joined(CHANNEL)
        until(lambda: "who moderates" in (self.status()["note"] or ""))

    def set(self, **values):
        self.call("PATCH", f"/live/{CHANNEL}", values)

    def status(self):
        return self.call("GET", f"/live/{CHANNEL}")

    def stored(self):
        return self.call("GET", f"/channels/{CHANNEL}/messages", limit=1000)

    def wait_stored(self, message_id):
        return until(lambda: next((one for one in self.stored() if one["id"] == message_id), None))

    def say(self, author, text, **tags):
        """The stored message."""
        return self.wait_stored(self.twitch.say(CHANNEL, author, text, **tags))

    def say_all(self, lines):
        """Each is an author and a text."""
        ids = [self.twitch.say(CHANNEL, *line) for line in lines]
        self.wait_stored(ids[-1])
        return ids

    def make_regular(self, author):
        self.say_all([(author, text) for text in ("hello", "nice run", "how long to go", "wow", "good luck")])

    def decide(self, author, action, **more):
        """Decide on a new message, and return the decision."""
        return self.server.decide(self.say(author, "beetroot")["item"], action, **more)

    def undo(self, decision):
        self.call("DELETE", f"/decisions/{decision['id']}")

    def settle(self):
        """Wait for an empty outbox. Return what Twitch did: each kind, login or message, and any length."""
        until(lambda: not self.call("GET", "/live")[0]["progress"])
        return [
            (one.kind, self.twitch.login_of(one.subject) or one.subject, *filter(None, [one.seconds]))
            for one in self.twitch.done
        ]

    def actions(self, item):
        self.settle()
        return self.call("GET", f"/queue/{item}/actions")["actions"]

    def states(self, item):
        return [action["state"] for action in self.actions(item)]

    def void(self):
        """How many actions have been undone or lifted."""
        with self.server.store.read() as connection:
            return len(connection.execute(actions.select().where(actions.c.void)).all())

    def decisions(self):
        """Those that stand, the oldest first."""
        found = [
            item["decision"] for item in self.server.queue(state="decided", limit=200) if item["decision"]
        ]
        return [(one["action"], one["source"]) for one in sorted(found, key=lambda one: one["id"])]


@contextmanager
def stalled(monkeypatch):
    """Nothing leaves the outbox."""
    with monkeypatch.context() as patch:
        patch.setattr(sending, "claim", lambda *_: None)
        yield


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(supervisor, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(supervisor, "OUTBOX_SECONDS", 0.02)
    monkeypatch.setattr(sender, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr(sender, "LONGEST_PAUSE", 0.05)


@pytest.fixture
def live(quick_twitch, hurried):
    """A moderator is logged in, and nothing is connected yet. Ask for `database` first to have both kinds."""
    quick_twitch.log_in()
    with serving.running() as server:
        yield Live(server, quick_twitch)
