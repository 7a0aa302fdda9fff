"""The manual's commands run or, if they need a network, a GPU or a long time, fit the real command line."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
import typer
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from samples import comments, write_table
from test_docs import PAGES, ROOT, blocks
from test_train_chat import chat, write_log

from comity.cli import app

COMITY = typer.main.get_command(app)
OFFLINE = re.compile(r"comity (check|scan|replay|train|evaluate|lexicon|rules|keys|erase|backup|restore) ")
NEEDS_MORE = re.compile(r"://|--ray|--device|--encoder|blocked-terms|corpus|events-stage")
ROWS = comments(45)


def commands(block, program):
    """The words of each call of a program in a shell block."""
    for line in block.replace("\\\n", "").splitlines():
        for call in re.split(r" && | \| |; ", re.sub(r"\s+# .*", "", line)):
            if (call := call.removeprefix("docker exec comity ")).startswith(program):
                yield shlex.split(call)


def shell_blocks(page):
    return blocks(page, "sh") + blocks(page, "powershell")


def calls(program):
    return [words for page in PAGES for block in shell_blocks(page) for words in commands(block, program)]


def runnable(block):
    lines = ((words, " ".join(words)) for words in commands(block, "comity "))
    return [words[1:] for words, line in lines if OFFLINE.match(line) and not NEEDS_MORE.search(line)]


def subcommand(command, words):
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def parse(command, words):
    command, words = subcommand(command, words)
    return command.make_context("example", words)


def write_the_files_that_examples_name():
    shutil.copytree(ROOT / "examples", "examples")
    Path("exports").mkdir()
    for name in ("comments.csv", "later.csv", "exports/may.csv"):
        write_table(name, ROWS, ("text", "removed"))
    Path("chat.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text, _ in ROWS))
    write_parquet(Table.from_pydict({"text": Array(list(dict(ROWS)), DataType.string())}), "big.parquet")
    book = openpyxl.Workbook()
    for row in (("text", "removed"), *ROWS):
        book.active.append(row)
    book.save("comments.xlsx")
    for name in ("logs/pond.log", "later.log", "stream.log"):
        write_log(name, chat(140, every=6))


@pytest.mark.parametrize(
    "examples",
    [
        pytest.param(examples, id=page.name)
        for page in PAGES
        for block in shell_blocks(page)
        if (examples := runnable(block))
    ],
)
def test_the_offline_commands_of_a_block_run_in_turn(comity, examples):
    write_the_files_that_examples_name()
    if not any(words[:2] == ["rules", "import"] for words in examples):
        comity("rules", "init", "mine.toml")
    for words in examples:
        result = comity(*words, piped=Path("chat.jsonl").read_text())
        assert result.code == 0, (words, result.err)


def test_every_command_of_a_block_is_one_that_comity_takes():
    found = calls("comity ")
    assert len(found) > 40
    assert all(parse(COMITY, words[1:]) for words in found)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_command_in_a_sentence_has_the_options_that_it_is_given(page):
    for call in re.findall(r"`comity ([^`]+)`", page.read_text(encoding="utf-8")):
        command, words = subcommand(COMITY, call.split())
        meant = command, *getattr(command, "commands", {}).values()
        options = {name for one in meant for parameter in one.params for name in parameter.opts}
        assert {word for word in words if re.match("--?[a-z]", word)} <= {*options, "--help"}, call


@pytest.mark.parametrize("words", calls("python -m benchmarks") + calls("python -m recipe"), ids=" ".join)
def test_the_recipe_and_the_benchmarks_take_their_commands(words, monkeypatch):
    programs = []
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.setattr(typer.Typer, "__call__", lambda program: programs.append(program))
    runpy.run_module(words[2], run_name="__main__")
    assert parse(typer.main.get_command(programs[0]), words[3:])


@pytest.mark.skipif(not shutil.which("curl"), reason="there is no curl")
def test_the_request_to_perspective_is_answered(site):
    (words,) = commands(blocks(ROOT / "docs" / "perspective.md", "sh")[0], "curl")
    words = [word.replace("http://127.0.0.1:8750", site.url).replace("KEY", site.key) for word in words]
    assert "TOXICITY" in json.loads(subprocess.check_output([*words, "--noproxy", "*"]))["attributeScores"]
