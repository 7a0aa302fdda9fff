"""Whole commands, start-up included. `watch` and `serve` have `benchmarks.following` and `serving`."""

from contextlib import chdir

from benchmarks.common import command, empty_home
from benchmarks.speed.files import FILES
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import MEMORY, RATE, Case, Cost, print_growth

# A command's line, the file that it reads, that file's usual size and, if it is over one, its least.
_COMMANDS = (
    ("check -", "text.txt", 1000),
    ("scan comments.csv -o out.jsonl", "comments.csv", 100),
    ("scan comments.csv -o out.jsonl --effort fast", "comments.csv", 600),
    ("scan abuse.csv -o out.csv --report out.html", "abuse.csv", 30),
    ("scan chat.csv -o out.jsonl", "chat.csv", 2000),
    ("scan chat.csv -o out.csv --effort fast", "chat.csv", 50_000),
    ("scan chat.csv -o out.jsonl --effort fast", "chat.csv", 50_000),
    ("scan chat.parquet -o out.parquet --effort fast", "chat.parquet", 50_000),
    ("scan chat.xlsx -o out.xlsx --effort fast", "chat.xlsx", 1000),
    ("replay channel.csv --explain --report out.html", "channel.csv", 1000),
    ("train game.csv -o model", "game.csv", 500, 100),
    ("train game.log -o model", "game.log", 500, 200),
    ("evaluate game.csv --report out.html", "game.csv", 500),
    ("lexicon mine game.csv --label toxic", "game.csv", 500, 100),
    ("lexicon mine comments.csv", "comments.csv", 100),
    ("lexicon import terms.txt", "terms.txt", 500),
    ("lexicon export out.csv", "lexicon.json", 500),
    ("rules check rules.toml", "rules.toml", 200),
    ("rules import rules.txt", "rules.txt", 50),
    ("backup out.zip", "comity.db", 2000),
    ("restore backup.zip", "backup.zip", 2000),
    ("erase viewer_1", "comity.db", 2000),
)


def report(inputs: Inputs) -> None:
    def case(line: str, name: str, usual: int, least: int = 1) -> Case:
        unit, write = FILES[name]

        def run(size: int) -> Cost:
            with empty_home() as home, chdir(home):
                write(inputs, size, home / name)
                stdin = (home / name).read_bytes() if line.endswith(" -") else b""
                return Cost(*command(*line.split(), stdin=stdin))

        return Case(f"`{line}`", usual, unit, run, least)

    command("check", "This reads the model from the disk, so that the first case need not.")
    print_growth("Commands", (case(*row) for row in _COMMANDS), inputs.shrink, (RATE, MEMORY))
