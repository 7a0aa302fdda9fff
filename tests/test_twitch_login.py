"""Logging in to Twitch, and keeping the tokens."""

import asyncio
import logging
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from fake_twitch import CLIENT_ID
from filelock import FileLock, Timeout
from serving import until

from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.tokens import TokenFile
from comity.platforms.twitch import SCOPES, Login, timing


def test_logging_in_and_out_shows_no_token(comity, twitch, home, caplog):
    caplog.set_level(logging.DEBUG)
    twitch.auth.approver = "modfox"
    ran = comity("login", "twitch", "--client-id", CLIENT_ID)
    assert (ran.code, ran.err) == (0, "")
    assert "enter the code" in ran.out
    assert ran.out.endswith("Logged in to Twitch as modfox.\n")
    file = TokenFile("twitch")
    assert (file.path.stat().st_mode & 0o777, file.path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    shown = ran.out + repr(file.load()) + repr(Login().status())

    twitch.auth.approver = "modowl"
    assert "as modowl" in comity("login", "twitch").out
    assert comity("login", "twitch", "--status").out == "Logged in to Twitch as modowl.\n"
    access = file.load().access
    assert comity("logout", "twitch").out == "Logged out of Twitch.\n"
    assert (file.path.exists(), access in twitch.auth.access) == (False, False)
    assert "comity login twitch" in comity("login", "twitch", "--status").err
    assert [token for token in twitch.auth.issued if token in shown + caplog.text] == []


@pytest.mark.parametrize("given", [(), ("--client-id", "unknown"), ("--client-id", "two words")])
def test_a_missing_or_wrong_client_id_says_where_to_get_one(comity, twitch, given):
    ran = comity("login", "twitch", *given)
    assert ran.code == 1
    assert "dev.twitch.tv/console" in ran.err


def test_the_login_waits_for_the_code_through_faults(twitch):
    async def log_in(login):
        code = await login.start(CLIENT_ID)
        twitch.fail(503, "drop", path="/token")
        waiting = asyncio.create_task(login.finish(code))
        await asyncio.to_thread(until, lambda: not twitch.helix.faults)
        assert not login.status()["logged_in"]
        twitch.auth.approve(code.user_code)
        return await waiting

    assert asyncio.run(log_in(Login())) == {
        "logged_in": True,
        "account": "modfox",
        "client_id": CLIENT_ID,
        "scopes": list(SCOPES),
        "missing_scopes": [],
        "problem": None,
    }


def test_a_declined_or_expired_code_ends_the_login(twitch):
    code = asyncio.run(Login().start(CLIENT_ID))
    with pytest.raises(PlatformError, match="Start the login again"):
        asyncio.run(Login().finish(replace(code, expires=0)))
    twitch.auth.approve(code.user_code, None)
    with pytest.raises(PlatformError, match="Start the login again"):
        asyncio.run(Login().finish(code))


def test_processes_never_spend_the_same_refresh_token(twitch):
    twitch.log_in()
    twitch.auth.expire()
    script = "import asyncio; from comity.platforms.twitch import Login; "
    script += "print(flush=True); input(); asyncio.run(Login().tokens())"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    for process in processes:
        process.communicate(timeout=60)
    assert ([process.returncode for process in processes], twitch.auth.refreshes) == ([0, 0], 1)
    assert TokenFile("twitch").load().refresh in twitch.auth.refresh


def test_an_outage_does_not_end_the_login(twitch):
    twitch.log_in()
    twitch.auth.expire()
    twitch.fail(503, path="/token")
    with pytest.raises(TryLater):
        asyncio.run(Login().tokens())
    assert asyncio.run(Login().tokens()).access in twitch.auth.access


def test_tokens_are_validated_at_the_start_and_then_now_and_again(twitch, twitch_client, monkeypatch):
    twitch.log_in()
    twitch_client.follow().wait_named()
    assert twitch.auth.validations == 1
    monkeypatch.setattr(timing, "VALIDATION", 0.1)
    until(lambda: twitch.auth.validations > 2)


def test_revoked_tokens_are_dropped(twitch):
    twitch.log_in()
    twitch.auth.revoke()
    with pytest.raises(PlatformError, match="revoked"):
        asyncio.run(Login().tokens())
    status = Login().status()
    assert (status["logged_in"], status["client_id"]) == (False, CLIENT_ID)
    assert "comity login twitch" in status["problem"]
    assert not any(token in TokenFile("twitch").path.read_text() for token in twitch.auth.issued)


def test_a_home_that_cannot_hold_the_tokens_is_named(comity, twitch, home):
    home.write_text("a file")
    twitch.auth.approver = "modfox"
    assert "write in COMITY_HOME" in comity("login", "twitch", "--client-id", CLIENT_ID).err


def test_a_damaged_file_is_named_and_can_be_replaced(comity, twitch):
    twitch.log_in()
    path = TokenFile("twitch").path
    path.write_text(path.read_text()[:120])
    assert "is damaged" in comity("login", "twitch", "--status").err
    twitch.auth.approver = "modfox"
    assert comity("login", "twitch", "--client-id", CLIENT_ID).code == 0


def test_the_file_is_read_only_under_its_lock(twitch, monkeypatch):
    """Windows cannot replace a file that is being read."""
    twitch.log_in()
    file, read = TokenFile("twitch"), Path.read_bytes

    def checked(path):
        with pytest.raises(Timeout):
            FileLock(file.path.with_suffix(".lock")).acquire(blocking=False, timeout=0)
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", checked)
    assert file.load().account == "modfox"
