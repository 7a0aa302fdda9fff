"""Real servers that are killed, also in the middle of an action, and others that take over."""

import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from uuid import uuid4

import pytest
from fake_twitch import QUICK
from fake_twitch.world import Refusal
from live import CHANNEL, Live
from serving import Running, client, until

from comity.store.database import Store
from comity.store.keys import add_key

_SERVE = f"""
from comity.cli import main
from comity.platforms.twitch import timing
from comity.review.live import leases
vars(timing).update({QUICK})
leases.LEASE_SECONDS = 4
main()
"""


class Process(Running):
    def __init__(self, stack):
        command = [sys.executable, "-c", _SERVE, "serve", "--port", "0"]
        self.process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(self.process.kill)
        said = ""
        while not (address := re.search(r"http://[\d.:]+", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.url = address[0]
        with Store() as store:
            key = add_key(store, uuid4().hex, ["admin"], "test")
        self.http = stack.enter_context(client(self.url, headers={"Authorization": f"Bearer {key}"}))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def owns(self):
        return "comity_live_channels 1.0" in self.http.get("/metrics").text


@pytest.fixture
def start(twitch):
    twitch.log_in()
    with ExitStack() as stack:
        yield lambda: Live(Process(stack), twitch)


def kill_during_next_ban(live, takes_effect):
    helix = live.twitch.helix

    def dying(query, body):
        del helix.post_bans
        live.server.kill()
        if not takes_effect:
            raise Refusal(503, "Service Unavailable")
        return helix.post_bans(query, body)

    helix.post_bans = dying


def raid(live):
    live.say_all([(f"raider{n}", "beetroot is the only vegetable worth eating") for n in range(6)])
    return live.server.queue()[0]["id"]


@pytest.mark.parametrize(
    ("action", "seconds", "takes_effect"), [("timeout", 600, True), ("ban", None, False)]
)
def test_a_server_that_is_killed_during_an_action_doubles_none(start, action, seconds, takes_effect):
    first = start().connect()
    wave = raid(first)
    kill_during_next_ban(first, takes_effect)
    first.server.decide(wave, action, seconds=seconds)
    first.server.process.wait(20)

    second = start()
    assert sorted(done[:2] for done in second.settle()) == [(action, f"raider{n}") for n in range(6)]
    assert second.states(wave) == ["unsure" if seconds else "done"] + ["done"] * 5
    assert "Comity was away" in until(lambda: second.status()["gaps"])[0]["text"]
    assert (len(second.stored()), second.decisions()) == (6, [(action, "moderator")])


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_one_server_owns_a_channel_and_another_takes_over_when_it_dies(database, start, twitch):
    first = start().connect()
    second = start()
    second.decide("ann", "timeout", seconds=600)
    assert second.settle() == [("timeout", "ann", 600)]
    assert (first.server.owns(), second.server.owns(), len(twitch.chat.listeners(CHANNEL))) == (
        True,
        False,
        1,
    )
    assert "comity_actions_total{" not in second.server.http.get("/metrics").text

    wave = raid(second)
    kill_during_next_ban(first, takes_effect=True)
    second.server.decide(wave, "timeout", seconds=600)
    assert second.settle()[1:] == [("timeout", f"raider{n}", 600) for n in range(6)]
    assert until(lambda: second.status()["gaps"])
    second.say("bob", "hello again")
    assert (second.server.owns(), len(second.stored())) == (True, 8)


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="no way to pause a process")
@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_server_that_wakes_up_after_losing_its_lease_doubles_nothing(database, start, twitch):
    first = start().connect(automatic=["spoiler"])
    second = start()
    with Store() as store, store.write():  # so that it is not paused in the middle of a transaction
        first.server.process.send_signal(signal.SIGSTOP)
    until(lambda: second.status()["gaps"], 90)
    second.say("ann", "parsnip")
    first.server.process.send_signal(signal.SIGCONT)
    until(lambda: not first.server.owns() and len(twitch.chat.listeners(CHANNEL)) == 1)
    assert (second.settle(), len(second.stored())) == ([("timeout", "ann", 600)], 1)


@pytest.mark.parametrize(("action", "seconds"), [("ban", None), ("timeout", 600)])
def test_what_a_server_with_another_home_has_sent_again_can_be_undone(
    start, twitch, home, monkeypatch, action, seconds
):
    monkeypatch.setenv("COMITY_DATABASE_URL", f"sqlite:///{home / 'comity.db'}")
    first = start().connect()
    item = first.say("ann", "beetroot")["item"]
    kill_during_next_ban(first, takes_effect=True)
    decision = first.server.decide(item, action, seconds=seconds)
    first.server.process.wait(20)

    monkeypatch.setenv("COMITY_HOME", str(home.with_name("elsewhere")))
    twitch.log_in()
    second = start()
    (sent,) = second.actions(item)
    if action == "timeout":
        second.call("POST", f"/live/{CHANNEL}/actions", {"actions": [sent["id"]]})
    assert second.states(item) == ["done"]
    second.undo(decision)
    assert second.settle()[-1] == ("unban", "ann")
