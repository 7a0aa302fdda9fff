"""`comity watch`, and its recordings."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from serving import INSULT, until

from comity.message import Message, Removal
from comity.platforms import inbox
from comity.platforms.inbox import Notice, Stream
from comity.platforms.recording import record, recording
from comity.readers.logs import open_log

FOX = "examplefox"


@contextmanager
def watch(*arguments):
    command = [sys.executable, "-m", "comity", "watch", "twitch", *map(str, arguments)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A job in the background inherits a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(stream, words):
    assert any(words in line for line in stream)


@pytest.fixture
def scripted(monkeypatch):
    """Makes `watch twitch` follow a chat that holds the events of this list, and then ends."""
    events = []

    async def follow(self, target, sink):
        for event in events:
            sink.chat(event)

    monkeypatch.setattr("comity.platforms.twitch.Twitch.follow", follow)
    return events


def test_verdicts_come_at_once_and_the_recording_replays_alike(comity, twitch):
    twitch.log_in()
    with watch("https://twitch.tv/ExampleFox", "#examplefox", "--json", "--record", "chat.jsonl") as process:
        wait_for(process.stderr, "Live, in the category Just Chatting")
        twitch.wait_subscribed(FOX)
        live = []
        for author, text in (("ann", "hello Kappa"), ("bo", INSULT)):
            twitch.say(FOX, author, text)
            live.append(json.loads(process.stdout.readline()))
        twitch.by_hand("timeout", FOX, "bo", 600, reason="rude")
        until(lambda: "modowl" in Path("chat.jsonl").read_text())
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out, "Traceback" in err, twitch.done) == (0, "", False, [])
    assert [line["flagged"] for line in live] == [False, True]
    replayed = list(map(json.loads, comity("replay", "chat.jsonl", "-o", "-").out.splitlines()))
    assert [line["moderated"] for line in replayed] == [False, True]
    assert [line | {"moderated": False, "moderated_by": None} for line in replayed] == live


def test_a_wrong_channel_spares_the_rest_and_a_closed_pipe_ends_it(twitch, home):
    twitch.add_channel("gonefox", suspended=True)
    with watch("gonefox", FOX, "--all") as process:
        wait_for(process.stderr, "no channel called gonefox")
        twitch.wait_joined(FOX)
        twitch.say(FOX, "ann", "hello")
        assert process.stdout.readline().endswith(f"#{FOX}  ann: hello\n")
        process.stdout.close()
        twitch.say(FOX, "ann", "anyone there")
        assert process.wait(30) == 0
        assert "Error" not in process.stderr.read()
    assert not home.exists()


def test_with_no_channel_left_it_fails(comity, quick_twitch):
    ran = comity("watch", "twitch", "nobodyhere")
    assert (ran.code, ran.out) == (1, "")
    assert ran.err.startswith("Error: Twitch has no channel called nobodyhere")


def test_flags_and_removals_are_shown_inert(comity, scripted):
    scripted += [
        Message("ann", "hello", 1.0),
        Message("b\x1b[2Jo", f"{INSULT} \x1b]0;title\x07[red]", 2.0),
        Removal("timeout", "b\x1b[2Jo", 9.0, seconds=600, moderator="modowl"),
    ]
    out = comity("watch", "twitch", FOX).out
    assert "\x1b" not in out
    assert "hello" not in out
    for words in (f"{INSULT} \\x1b]0;title\\x07[red]", "harassment", "was timed out for 10 min by modowl"):
        assert words in out


def test_a_partners_message_is_flagged_but_not_punished(comity, scripted):
    Path("rules.toml").write_text('[norms.harassment]\naction = "ban"')
    scripted += [Message("ann", INSULT, roles=("shared_chat",)), Message("bo", INSULT)]
    lines = comity("watch", "twitch", FOX, "--json", "--rules", "rules.toml").out.splitlines()
    assert [json.loads(line)["action"] for line in lines] == ["review", "ban"]


def test_falling_far_behind_is_a_gap(comity, scripted, monkeypatch):
    monkeypatch.setattr(inbox, "_MOST_WAITING", 3)
    scripted += [Message("ann", f"hello {number}") for number in range(5)]
    ran = comity("watch", "twitch", FOX, "--json")
    assert (len(ran.out.splitlines()), ran.err) == (
        3,
        f"#{FOX}: Comity fell behind and skipped 2 messages.\n",
    )


def test_a_recording_holds_everything_and_goes_on_after_a_crash(tmp_path):
    path, start = tmp_path / "chat.log", 1_700_000_000.25
    events = [
        Message(
            "Ann", "hi\u2028\r\nKappa", start, "m1", "7", ("vip", "shared_chat"), "bo", False, ("Kappa",)
        ),
        Removal("delete", "Ann", start + 1, "7", "m1", "hi", None, "modowl"),
        Removal("timeout", "Ann", start + 2, "7", None, None, 60, "modowl", "spam"),
        Removal("unban", None, start + 3, "7"),
    ]
    with recording(path) as file:
        record(file, [("aB-c", one) for one in (Stream("Chess", True), Notice("gap", "A gap."), events[0])])
        file.write(b'{"comity":1,"chan')
    with recording(path) as file:
        record(file, [("aB-c", one) for one in events[1:]])
        file.write(b'{"comity":2,"kind":"message"}\n')
    with open_log(path) as log:
        assert list(log) == [("aB-c", event) for event in events]
        assert (log.format, log.category, log.dated, log.unreadable) == ("Comity recording", "Chess", True, 2)
        assert "Upgrade Comity" in log.problems[1]


def test_another_kind_of_file_is_not_recorded_into(comity):
    Path("notes.txt").write_text("mine")
    assert "something other than a recording" in comity("watch", "twitch", FOX, "--record", "notes.txt").err
    assert Path("notes.txt").read_text() == "mine"
