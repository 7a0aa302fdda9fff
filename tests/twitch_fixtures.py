"""Fixtures for Twitch, and a connector that runs beside a test."""

import asyncio
import threading
from contextlib import contextmanager

import fake_twitch
import pytest
from serving import until

from comity.message import Message, Removal
from comity.platforms.twitch import Twitch, timing
from comity.platforms.twitch.addresses import ADDRESSES


@pytest.fixture(autouse=True)
def no_real_twitch(monkeypatch):
    """These are no addresses, so a test with no fake connects to nothing."""
    for service in ADDRESSES:
        monkeypatch.setenv(f"COMITY_TWITCH_{service}_URL", "nowhere")
    monkeypatch.delenv("COMITY_TWITCH_CLIENT_ID", raising=False)


@pytest.fixture
def twitch(no_real_twitch, monkeypatch):
    with fake_twitch.running() as fake:
        for setting, url in fake.settings.items():
            monkeypatch.setenv(setting, url)
        yield fake
    assert fake.violations == []


@pytest.fixture
def quick_twitch(twitch, monkeypatch):
    for name, seconds in fake_twitch.QUICK.items():
        monkeypatch.setattr(timing, name, seconds)
    return twitch


class Heard:
    """A sink that keeps everything."""

    def __init__(self):
        self.messages, self.removals, self.streams, self.notices = [], [], [], []

    def chat(self, event, history=False):
        {Message: self.messages, Removal: self.removals}[type(event)].append(event)

    def stream(self, category, live):
        self.streams.append((category, live))

    def notice(self, kind, text):
        self.notices.append((kind, text))

    def told(self, kind):
        return [text for found, text in self.notices if found == kind]

    @property
    def texts(self):
        return [message.text for message in self.messages]

    def wait_named(self, times=1):
        until(lambda: sum("who moderates" in text for text in self.told("connected")) >= times)


class Connected:
    """A `Twitch` on a loop of its own."""

    def __init__(self, loop):
        self.loop, self.twitch = loop, Twitch()

    def start(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def follow(self, channel="examplefox", wait=True):
        heard = Heard()
        heard.following = self.start(self.twitch.follow(channel, heard))
        if wait:
            until(lambda: heard.told("connected"))
        return heard

    def act(self, order, channel="examplefox"):
        return self.start(self.twitch.act(channel, order)).result(30)

    def was_done(self, order, since):
        return self.start(self.twitch.was_done("examplefox", order, since)).result(30)


@contextmanager
def connected():
    started, ready = [], threading.Event()

    async def run():
        started.extend((Connected(asyncio.get_running_loop()), asyncio.Event()))
        ready.set()
        await started[1].wait()
        await started[0].twitch.aclose()

    thread = threading.Thread(target=asyncio.run, args=(run(),))
    thread.start()
    ready.wait()
    try:
        yield started[0]
    finally:
        started[0].loop.call_soon_threadsafe(started[1].set)
        thread.join()


@pytest.fixture
def twitch_client(quick_twitch):
    with connected() as running:
        yield running
