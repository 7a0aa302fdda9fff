"""Hostile files and a full disk, through the commands: a short error, and nothing lost."""

import gzip
import subprocess
import sys
from pathlib import Path

import pytest

from comity.readers.source import BLOCK_BYTES, MAX_ROW_CHARACTERS

READING = {
    "scan": ("scan", "-o", "out.csv"),
    "replay": ("replay", "-o", "out.csv"),
    "evaluate": ("evaluate",),
    "train": ("train", "-o", "model"),
    "rules": ("rules", "check"),
    "lexicon": ("lexicon", "import"),
}
HOSTILE = {
    "endless.csv": lambda: b"text,label\nhello there,0\n" + b"ab " * (MAX_ROW_CHARACTERS // 3 + BLOCK_BYTES),
    "deep.json": lambda: b'{"format": 1, "terms": ' + b"[" * 100_000,
    "bomb.csv.gz": lambda: gzip.compress(b"text,label\n" + b"hi,0\n" * 2_000_000),
    "zeros.csv": lambda: bytes(100_000),
}
ROWS = "text,label\n" + "".join(f"you idiot {n} times,1\nthanks {n} times,0\n" for n in range(15))


@pytest.mark.parametrize("command", READING)
@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_file_gets_one_line_and_changes_nothing(comity, home, command, name):
    Path(name).write_bytes(HOSTILE[name]())
    Path("out.csv").write_text("old")
    result = comity(*READING[command], name)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert result.err.startswith(f"Error: {name}")
    assert ({path.name for path in Path().iterdir()}, Path("out.csv").read_text()) == (
        {name, "out.csv"},
        "old",
    )
    assert not (home / "lexicon.json").exists()


@pytest.mark.parametrize("command", ["scan", "replay"])
def test_lone_surrogates_and_nuls_hide_nothing(comity, command):
    Path("a.jsonl").write_text('{"text": "you \\ud800 id\\u0000iot", "author": "\\udfff"}\n')
    assert comity(*READING[command], "a.jsonl").code == 0
    assert "harassment" in Path("out.csv").read_text(encoding="utf-8").splitlines()[1]


def test_an_error_quotes_only_the_ends_of_a_long_line(comity):
    Path("a.txt").write_text("a=" + "[" * 100_000)
    error = comity("lexicon", "import", "a.txt").err
    assert len(error) < 1100
    assert error.endswith("Spell it plainly.\n")


# Each of these takes minutes where time grows with the square of the input.
@pytest.mark.parametrize(
    ("arguments", "content", "code"),
    [
        (("replay", "--json"), "[12:00:00] <ann> hi\n" * 5 + "[12:00:01] <" + "@" * 99_000, 0),
        (("scan", "--format", "csv"), "é" * 100_000 + "\nhello", 0),
        (("rules", "check"), "a." * 100_000 + "a = 1", 1),
        (("rules", "check"), ("a." * 20 + "a = {") * 200 + "}" * 200, 1),
    ],
    ids=["badges", "header", "dotted key", "nested keys"],
)
def test_a_long_run_of_one_thing_is_no_trap(comity, arguments, content, code):
    Path("a").write_text(content, encoding="utf-8")
    assert comity(*arguments, "a").code == code


@pytest.mark.parametrize(
    "arguments",
    [
        ("replay", "rows.csv", "--effort", "fast", "-o", "old.csv"),
        ("evaluate", "rows.csv", "--effort", "fast", "--report", "old.html"),
        ("rules", "init", "old.toml", "--force"),
        ("lexicon", "import", "rows.csv"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_full_disk_leaves_the_old_files(tmp_path, home, arguments):
    pytest.importorskip("resource")
    home.mkdir()
    old = [tmp_path / "old.csv", tmp_path / "old.html", tmp_path / "old.toml", home / "lexicon.json"]
    for path in old:
        path.write_text('{"format": 1, "terms": []}')
    (tmp_path / "rows.csv").write_text(ROWS)
    capped = "import resource as r, comity.cli as c; r.setrlimit(r.RLIMIT_FSIZE, (500, 500)); c.main()"
    result = subprocess.run(
        [sys.executable, "-B", "-c", capped, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "File too large" in result.stderr
    assert {path.read_text() for path in old} == {'{"format": 1, "terms": []}'}
    assert not list(tmp_path.rglob(".comity-*"))
