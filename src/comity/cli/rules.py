"""`comity rules`: starting, checking and importing a rules file."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from comity.cli.options import JsonOption, ModelOption
from comity.cli.terminal import inert, stderr, stdout
from comity.errors import InputError
from comity.files import replacing
from comity.model import folder
from comity.text.language import LANGUAGES

app = typer.Typer(help="Start, check and import rules files.", no_args_is_help=True, rich_markup_mode=None)

_USUAL_FILE = Path("rules.toml")
# One word with a slash or an extension is a missing file, not a rule.
_FILE_NAME = re.compile(r"\S+\.\w+|(?:[.~]*/|\w:\\).*|.*\.(?:txt|md)")
PresetOption = Annotated[
    Literal["comments", "twitch", "strict"], typer.Option("--preset", help="The rules to start from.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


@app.command()
def init(
    file: Annotated[Path, typer.Argument(help="The file to write; - prints it.")] = _USUAL_FILE,
    preset: PresetOption = "twitch",
    force: ForceOption = False,
) -> None:
    """Write a preset as a commented file to edit."""
    from comity.rules.template import rules_file

    _write(rules_file(preset), file, force)


@app.command()
def check(
    file: Annotated[str, typer.Argument(help="A rules file, or a preset.")] = str(_USUAL_FILE),
    as_json: JsonOption = False,
    model: ModelOption = None,
) -> None:
    """List a rules file's errors or, if it has none, what its rules come to."""
    from comity.chat.knowledge import effects
    from comity.rules.description import describe
    from comity.rules.file import read_rules
    from comity.rules.rules import PRESETS, Rules

    loaded = folder.load(model)
    is_preset = file in PRESETS and not Path(file).is_file()
    rules = Rules.preset(file, loaded.targets) if is_preset else read_rules(Path(file), loaded)
    described = describe(rules, loaded, effects)
    if as_json:
        typer.echo(json.dumps(described))
        return
    stdout.print(inert(f"{file} has no errors."))
    _print_tables(described)
    for line in _summary(described):
        stdout.print(inert(line))


@app.command("import")
def import_prose(
    rules: Annotated[
        str,
        typer.Argument(metavar="FILE|-|TEXT", help="A text file, standard input, or the rules in quotes."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write; - prints it.")] = Path(
        "-"
    ),
    preset: PresetOption = "twitch",
    force: ForceOption = False,
) -> None:
    """Turn a channel's rules in plain English into a rules file."""
    from comity.rules.prose.importing import import_rules

    toml, unplaced = import_rules(_prose(rules), preset)
    _write(toml, output, force)
    for one in unplaced:
        stderr.print(inert(f"Not placed: {one}"))


@app.command("blocked-terms")
def blocked_terms(
    channel: Annotated[str, typer.Argument(help="A Twitch channel that your login moderates.")],
    file: Annotated[Path, typer.Argument(help="The rules file to add to or to start.")] = _USUAL_FILE,
    model: ModelOption = None,
) -> None:
    """Add a Twitch channel's blocked terms to a rules file."""
    import asyncio
    from contextlib import aclosing

    from comity.platforms.twitch import BlockedTerm, Twitch
    from comity.platforms.twitch.blocked_terms import with_blocked_terms
    from comity.rules.file import rules_text
    from comity.rules.template import rules_file

    async def fetch() -> list[BlockedTerm]:
        async with aclosing(Twitch()) as twitch:
            return await twitch.blocked_terms(channel)

    before = rules_text(file) if file.exists() else rules_file("twitch")
    terms = asyncio.run(fetch())
    toml, added = with_blocked_terms(before, str(file), terms, folder.load(model))
    stderr.print(f"Added {added:,} of the channel's {len(terms):,} blocked terms.")
    if added:
        _write(toml, file, force=True)


def _prose(given: str) -> str:
    from comity.readers.source import open_source
    from comity.rules.prose.importing import MAX_PROSE_CHARACTERS

    is_file = os.path.exists(given)  # noqa: PTH110 - Path.exists fails on a text too long to be a name
    prose = given
    if is_file or given == "-" or _FILE_NAME.fullmatch(given):
        with ExitStack() as stack:
            prose = open_source(Path(given), stack).text(MAX_PROSE_CHARACTERS)
    if not prose.strip():
        raise InputError("There are no rules to import: the text is empty.")
    return prose


def _write(toml: str, file: Path, force: bool) -> None:
    if str(file) == "-":
        typer.echo(toml.encode(), nl=False)
        return
    if file.is_dir():
        raise InputError(f"{file} is a folder. Name a file in it.")
    if file.exists() and not force:
        raise InputError(f"{file} exists already. Name another file, or replace it with --force.")
    with replacing(file) as draft:
        draft.write_bytes(toml.encode())
    stderr.print(inert(f"Wrote {file}. Read it through, then use it with --rules {file}."))


def _print_tables(described: dict[str, Any]) -> None:
    from comity.cli.tables import print_table

    norms = [(_protecting(one), f"{one['threshold']:g}", *_consequences(one)) for one in described["norms"]]
    signals = [(one["name"], one["norm"], one["limit"], *_consequences(one)) for one in described["signals"]]
    phrases = [
        (one["kind"], one["text"], one["norm"], _expiry(one), *_consequences(one))
        for one in described["phrases"]
    ]
    for headings, rows in (
        (("Norm", "Flags from"), norms),
        (("Signal", "Norm", "Limit"), signals),
        (("Kind", "Text", "Norm", "Lasts"), phrases),
    ):
        if rows:
            print_table((*headings, "Action", "Exempt"), rows)


def _protecting(norm: dict[str, Any]) -> str:
    targets = norm.get("targets", ())
    return norm["name"] + f" of {', '.join(targets)}" * (0 < len(targets) < 3)


def _consequences(rule: dict[str, Any]) -> tuple[str, str]:
    offline = f"; offline, {rule['offline_action']}" * (rule["offline_action"] != rule["action"])
    return rule["action"] + offline, ", ".join(rule["exempt"]) or "nobody"


def _expiry(phrase: dict[str, Any]) -> str:
    if not phrase["until"]:
        return "for good"
    return f"{'EXPIRED' if phrase['expired'] else 'until'} {phrase['until']}"


def _summary(described: dict[str, Any]) -> Iterator[str]:
    links, languages, streamers, ladder = map(
        described.__getitem__, ("links", "languages", "streamers", "penalties")
    )
    yield f"Links allowed: {'all' if links is None else ', '.join(links) or 'none'}"
    yield f"Languages allowed: {', '.join(map(LANGUAGES.__getitem__, languages or ())) or 'all'}"
    if streamers is not None:
        yield f"Streamers not to be named: {', '.join(['the famous ones', *streamers])}"
    if described["emotes"]:
        yield f"Emotes: {', '.join(described['emotes'])}"
    for term in described["allowed"]:
        yield f"Never flagged: {term['text']} ({_expiry(term)})"
    unused = ' Not in use: no rule has action = "penalty".' * (not ladder["used"])
    yield f"Penalties: {', then '.join(ladder['steps'])}. An offence lapses after {ladder['lapse']}.{unused}"
    for one in described["knowledge"]:
        yield f"Knowledge: {one['statement']}"
        yield f"    {'; '.join(one['effects']) or 'no effect, since nothing in it is understood'}"
