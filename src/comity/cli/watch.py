"""`comity watch`: verdicts on a live chat as they come."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from comity.cli.options import EffortOption, ModelOption, RulesOption
from comity.model.scorer import Effort

if TYPE_CHECKING:
    from comity.platforms.connector import Connector

app = typer.Typer(help="Judge a live chat, without acting.", no_args_is_help=True, rich_markup_mode=None)

LinesOption = Annotated[bool, typer.Option("--json", help="Print a line of JSON for every message.")]
RecordOption = Annotated[
    Path | None, typer.Option("--record", metavar="FILE", help="Add the chat to a log for comity replay.")
]
AllOption = Annotated[bool, typer.Option("--all", help="Show every message, and not only the flagged ones.")]


@app.command()
def twitch(
    channels: Annotated[list[str], typer.Argument(metavar="CHANNEL", help="A name or a twitch.tv address.")],
    as_json: LinesOption = False,
    rules: RulesOption = "twitch",
    model: ModelOption = None,
    effort: EffortOption = "auto",
    record: RecordOption = None,
    everything: AllOption = False,
) -> None:
    """Watch Twitch channels. No account is needed."""
    from comity.platforms.twitch import Twitch, channel_login

    targets = list(map(channel_login, channels))
    _watch(Twitch(), targets, as_json, rules, model, effort, record, everything)


@app.command(context_settings={"ignore_unknown_options": True})  # an id can start with a hyphen
def youtube(
    videos: Annotated[list[str], typer.Argument(metavar="VIDEO", help="A live stream's address or id.")],
    as_json: LinesOption = False,
    rules: RulesOption = "twitch",
    model: ModelOption = None,
    effort: EffortOption = "auto",
    record: RecordOption = None,
    everything: AllOption = False,
    hours: Annotated[
        float | None, typer.Option(min=0.1, max=1000, help="How long the quota must last. By default 4.")
    ] = None,
) -> None:
    """Watch YouTube live chats, with an API key or a login."""
    from dataclasses import replace

    from comity.platforms.youtube import Budget, YouTube, video_id

    targets, budget = list(map(video_id, videos)), Budget.from_environment()
    connector = YouTube(replace(budget, hours=hours or budget.hours))
    _watch(connector, targets, as_json, rules, model, effort, record, everything)


def _watch(
    connector: "Connector",
    targets: Sequence[str],
    as_json: bool,
    rules: str,
    model: Path | None,
    effort: Effort,
    record: Path | None,
    everything: bool,
) -> None:
    import asyncio

    from comity.cli.live import print_json, print_text
    from comity.moderator import Moderator
    from comity.platforms.recording import recording
    from comity.platforms.watching import Watch

    show = print_json if as_json else partial(print_text, everything=everything)
    with suppress(KeyboardInterrupt):
        moderator = Moderator(rules=rules, model=model, effort=effort)
        try:
            with recording(record) if record else nullcontext() as file:
                asyncio.run(Watch(moderator, show, not as_json, file).run(connector, targets))
        except BrokenPipeError:
            raise BrokenPipeError from None  # Typer takes one with an error number for a failure
