"""Chat and its verdicts, as lines for a terminal."""

from typing import TYPE_CHECKING

from rich.text import Text

from comity.cli.terminal import highlighted, inert, stdout
from comity.replaying.wording import reasons, shortened
from comity.rules.actions import Action

if TYPE_CHECKING:
    from comity.replaying.playback import Row

_CHARACTERS_SHOWN = 400


def place(when: str, channel: str) -> Text:
    return Text(inert(f"{when}  #{shortened(channel)}  "), "dim")


def print_row(row: "Row", when: str, decider: str | None = None) -> None:
    """A message and, if it is flagged, why and what the rules ask for."""
    verdict, message = row.verdict, row.line.message
    said = highlighted(message.text, verdict.spans if verdict.action else (), _CHARACTERS_SHOWN)
    author = (inert(shortened(message.author)), "cyan")
    stdout.print(Text.assemble(place(when, row.channel), author, ": ", said))
    if verdict.action:
        causes = "; ".join(f"{norm}: {why}" for norm, why in reasons(verdict).items())
        outcome = f" -> {Action(verdict.action, verdict.seconds)}"
        removed = f", removed by a {decider}" if decider else ""
        stdout.print(Text.assemble("  ", (inert(causes), "bold"), outcome, removed), end="\n\n")
