import io
import os
import sys
from types import SimpleNamespace

import pytest
import serving
from browsing import browser, visit  # noqa: F401 - fixtures
from compatible import site  # noqa: F401 - a fixture
from live import hurried, live  # noqa: F401 - fixtures
from twitch_fixtures import no_real_twitch, quick_twitch, twitch, twitch_client  # noqa: F401 - fixtures

from comity import Moderator
from comity.cli import main


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's own terms."""
    monkeypatch.setenv("COMITY_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("COMITY_DATABASE_URL", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def no_real_youtube(monkeypatch):
    """These are no addresses, so a test with no fake connects to nothing."""
    for service in ("API", "AUTH"):
        monkeypatch.setenv(f"COMITY_YOUTUBE_{service}_URL", "nowhere")
    monkeypatch.delenv("COMITY_YOUTUBE_API_KEY", raising=False)


@pytest.fixture
def moderator():
    return Moderator()


@pytest.fixture
def comity(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, as a user runs it."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    # The command tunes the interpreter, which the other tests share.
    monkeypatch.setattr("gc.set_threshold", lambda _: None)
    monkeypatch.setattr("sys.setswitchinterval", lambda _: None)

    def run(*arguments, piped="", encoding="utf-8"):
        monkeypatch.setattr(sys, "argv", ["comity", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode(encoding))))
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=printed.out, err=printed.err)

    return run


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    """An empty database of each kind, named by COMITY_DATABASE_URL. COMITY_TEST_POSTGRES names a server."""
    if request.param == "sqlite":
        yield None
        return
    if not (server := os.environ.get("COMITY_TEST_POSTGRES")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("COMITY_TEST_POSTGRES names no server")
    with serving.empty_postgres(server) as url:
        monkeypatch.setenv("COMITY_DATABASE_URL", url)
        yield url


@pytest.fixture
def server():
    """A running server on a free port of the loopback. Ask for `database` first to have both kinds."""
    with serving.running() as running:
        yield running
