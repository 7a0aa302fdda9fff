import io
import sys
from types import SimpleNamespace

import pytest

from comity import Moderator
from comity.cli import main


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's own terms."""
    monkeypatch.setenv("COMITY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def moderator():
    return Moderator()


@pytest.fixture
def comity(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, as a user runs it."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def run(*arguments, piped=""):
        monkeypatch.setattr(sys, "argv", ["comity", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=printed.out, err=printed.err)

    return run
