"""`comity login youtube` and `comity watch youtube`."""

import asyncio
import json
import os
import threading
from pathlib import Path

import fake_youtube
import pytest
from fake_youtube import CLIENT_ID, CLIENT_SECRET, KEY, MODERATOR, SCOPE, VIDEO
from serving import INSULT, until
from youtubing import Clock

from comity.platforms.connector import PlatformError
from comity.platforms.youtube import Login

LOG_IN = ("login", "youtube", "--client-id", CLIENT_ID, "--client-secret", CLIENT_SECRET)


@pytest.fixture
def youtube(monkeypatch):
    with fake_youtube.running(monkeypatch) as fake:
        yield fake


def is_private(path):
    return os.name != "posix" or path.stat().st_mode & 0o777 == 0o600


def test_logging_in_and_out(youtube, comity, home):
    youtube.fail("POST /token", 503, "dropped")
    result = comity(*LOG_IN)
    assert "https://login.example/device" in result.out
    assert "ABC-DEF-GHI" in result.out
    assert f"Logged in to YouTube as {MODERATOR}." in result.out
    assert is_private(home / "tokens" / "youtube.json")
    expected = {"logged_in": True, "account": MODERATOR, "client_id": CLIENT_ID, "key": True, "problem": None}
    assert Login().status() == expected | {"scopes": [SCOPE], "missing_scopes": []}
    assert comity("login", "youtube").code == comity("login", "youtube", "--status").code == 0
    assert comity("logout", "youtube").out == "Logged out of YouTube.\n"
    assert (youtube.refresh, Login().status()["logged_in"]) == (set(), False)
    assert "Nobody" in comity("logout", "youtube").out


@pytest.mark.parametrize(
    ("arguments", "consent", "advice"),
    [
        (LOG_IN[:4], "granted", "needs a client id and a client secret"),
        ((*LOG_IN[:3], "wrong", *LOG_IN[4:]), "granted", "TVs and Limited Input devices"),
        ((*LOG_IN[:5], "wrong"), "granted", "does not take this client id and secret"),
        (LOG_IN, "access_denied", "declined"),
        (LOG_IN, "expired_token", "ran out"),
        (LOG_IN, "org_internal", "org_internal"),
    ],
)
def test_a_failed_login_says_what_to_do(youtube, comity, arguments, consent, advice):
    youtube.consent = [consent]
    result = comity(*arguments)
    assert (result.code, advice in " ".join(result.err.split())) == (1, True)
    assert not Login().status()["logged_in"]


def test_a_login_slows_down_when_asked_and_stops_when_its_code_runs_out(youtube):
    class Hurried(Clock):
        async def sleep(self, seconds):
            self.time += seconds

    async def log_in(login):
        await login.finish(await login.start(CLIENT_ID, CLIENT_SECRET))

    youtube.consent, youtube.login_interval = ["slow_down", "authorization_pending"], 450
    with pytest.raises(PlatformError, match="ran out"):
        asyncio.run(log_in(Login(Hurried())))
    assert len(youtube.calls("POST /token")) == 3


def test_a_missing_scope_and_a_revoked_login_are_told(youtube, comity):
    youtube.scopes, youtube.allowance = [f"{SCOPE}.readonly"], 0
    result = comity(*LOG_IN)
    assert "Logged in to YouTube." in result.out
    assert "lacks the right to moderate" in result.err
    youtube.revoke()
    assert "revoked" in comity("login", "youtube", "--status").err


def test_logging_out_works_without_google_and_with_a_damaged_file(youtube, comity, home):
    path = home / "tokens" / "youtube.json"
    for damage in (lambda: youtube.fail("POST /revoke", "dropped"), lambda: path.write_text("{")):
        youtube.log_in()
        damage()
        assert "Google was not told" in comity("logout", "youtube").out
        assert not path.exists()


def test_a_key_is_stored_used_and_deleted(youtube, comity, home, monkeypatch):
    monkeypatch.delenv("COMITY_YOUTUBE_API_KEY")
    assert comity("login", "youtube", "--key", piped="two words").code == 1
    assert comity("login", "youtube", "--key", piped=f"\ufeff{KEY}\r\n").code == 0
    assert is_private(home / "tokens" / "youtube.key")
    assert "no public video -a_wrong_id" in comity("watch", "youtube", "-a_wrong_id").err
    assert youtube.requests[-1].headers["X-Goog-Api-Key"] == KEY
    comity("logout", "youtube", "--key")
    assert "needs an API key" in comity("watch", "youtube", VIDEO).err


def test_a_chat_is_judged_and_recorded_until_it_ends(youtube, comity):
    chat = youtube.chat

    def stream():
        try:
            for step in (lambda: None, lambda: chat.say(INSULT, "troll"), lambda: chat.ban("troll", 60)):
                with youtube.lock:
                    step()
                    polls = len(chat.polls)
                until(lambda polls=polls: len(chat.polls) > polls)
        finally:
            chat.state = "ended"

    chat.say("good evening")
    (streamer := threading.Thread(target=stream)).start()
    result = comity("watch", "youtube", f"https://youtu.be/{VIDEO}", "--json", "--record", "chat.jsonl")
    streamer.join()
    rows = [json.loads(line) for line in result.out.splitlines()]
    assert [(row["text"], row["flagged"]) for row in rows] == [("good evening", False), (INSULT, True)]
    assert (result.code, "The chat has ended." in result.err) == (0, True)
    assert (youtube.early, youtube.actions) == (0, [])
    assert comity("replay", "chat.jsonl", "-o", "verdicts.jsonl").code == 0
    replayed = Path("verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["moderated"] for line in replayed] == [False, True]
