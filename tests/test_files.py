"""Replacing a file or a folder loses nothing."""

import os
import re
from pathlib import Path

import pytest

from comity.files import replacing, replacing_folder

posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes, and links need a privilege")


def write(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


@posix
def test_a_link_stays_a_link(tmp_path):
    write(tmp_path / "real", "old")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"


@posix
def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "terms").touch(mode=0o600)
    write(tmp_path / "terms", "new")
    assert (tmp_path / "terms").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("failure", [PermissionError, KeyboardInterrupt])
@pytest.mark.parametrize("failing_move", range(4))
def test_a_folder_that_cannot_be_swapped_keeps_all_that_it_held(tmp_path, monkeypatch, failing_move, failure):
    folder, rename, moves = tmp_path / "model", Path.rename, iter(range(99))
    for name in ("weights", "notes", "labels"):
        write(folder / name, "old")

    def move(source, target):
        if next(moves) == failing_move:
            raise failure
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", move)
    with pytest.raises(failure), replacing_folder(folder, re.compile("stale")) as draft:
        (draft / "weights").write_text("new")
    assert [path.read_text() for path in folder.iterdir()] == ["old"] * 3
    assert list(tmp_path.iterdir()) == [folder]
