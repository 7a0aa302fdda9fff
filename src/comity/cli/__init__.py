"""The `comity` command. Each command imports its heavy parts only when it runs, to start quickly."""

import errno
import gc
import os
import sys

import typer

from comity.cli import keys, lexicon, login, rules, users, watch
from comity.cli.check import check
from comity.cli.data import backup, erase, restore
from comity.cli.evaluate import evaluate
from comity.cli.replay import replay
from comity.cli.scan import scan
from comity.cli.serve import serve
from comity.cli.terminal import inert, stderr
from comity.cli.train import download, train
from comity.errors import ComityError
from comity.version import __version__

_ERROR_END = 500

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (check, scan, replay, serve, train, evaluate, download, erase, backup, restore):
    app.command()(command)
app.add_typer(lexicon.app, name="lexicon")
app.add_typer(keys.app, name="keys")
app.add_typer(users.app, name="users")
app.add_typer(rules.app, name="rules")
app.add_typer(watch.app, name="watch")
app.add_typer(login.app, name="login")
app.add_typer(login.logout, name="logout")


@app.callback(invoke_without_command=True)
def _comity(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Self-hosted moderation for comments and live chat."""
    if version:
        typer.echo(f"comity {__version__}")
        raise typer.Exit


def main() -> None:
    # A batch is tens of thousands of objects, and looking through them for cycles took a fifth of the time.
    gc.set_threshold(100_000)
    # The encoder's threads need Python only for a moment, and would otherwise wait 5 ms for each.
    sys.setswitchinterval(0.0005)
    # On Windows, Typer expands *, $ and % in arguments, which would change a text such as "a$$".
    takes_text = sys.argv[1:2] in (["check"], ["lexicon"], ["rules"])
    try:
        app(prog_name="comity", windows_expand_args=not takes_text)
    except BrokenPipeError:  # the reader, such as head, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except (ComityError, OSError) as error:
        for line in _cause(error).split("\n"):
            # An error may quote a line of the input, of any length. The fix stands at its end.
            brief = line if len(line) < 2 * _ERROR_END else f"{line[:_ERROR_END]} ... {line[-_ERROR_END:]}"
            stderr.print(inert(f"Error: {brief}"))
        sys.exit(1)


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EFBIG):
        return f"Cannot finish writing: {error.strerror}. Make room on the disk and run the command again."
    # Where a draft cannot take a file's place, as when Windows has that file open, the second name is it.
    name = error.filename2 or error.filename
    return f"{name}: {error.strerror}." if name else f"{error.strerror}."
