"""`comity check`: one verdict."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from comity.cli.options import EffortOption, JsonOption, ModelOption, RulesOption
from comity.cli.terminal import highlighted, inert, stdout
from comity.display import REASON_LABELS
from comity.moderator import Moderator
from comity.text.limits import MAX_TEXT_BYTES

_CHARACTERS_SHOWN = 2000
_LOWEST_SCORE_SHOWN = 0.1


def check(
    text: Annotated[str, typer.Argument(help="The text to judge; - reads it from standard input.")],
    as_json: JsonOption = False,
    effort: EffortOption = "auto",
    rules: RulesOption = "comments",
    model: ModelOption = None,
) -> None:
    """Judge one text and explain the verdict."""
    if text == "-":
        from comity.readers.source import open_source

        with ExitStack() as stack:
            text = open_source(Path(text), stack).text(MAX_TEXT_BYTES)
    moderator = Moderator(rules=rules, model=model, effort=effort)
    verdict = moderator.check(text)
    if as_json:
        typer.echo(json.dumps(verdict.to_dict()))
        return
    if verdict.reason:
        stdout.print(
            Text.assemble(
                (f"Flagged: {', '.join(verdict.violations)}", "bold red"),
                f" ({REASON_LABELS[verdict.reason]})",
            )
        )
    else:
        stdout.print(Text("Not flagged", "bold green"))
    stdout.print(Text("  ") + highlighted(text, verdict.spans, _CHARACTERS_SHOWN))
    words = []
    for span in verdict.spans:
        written = text[span.start : span.end]
        words.append(
            f"{written}{'' if written.lower() == span.term else f' = {span.term}'} {span.weight:.2f}"
        )
    scores = [
        f"{name} {score:.2f}"
        + (f" (flags from {moderator.thresholds[name]:.2f})" if name in moderator.thresholds else "")
        for name, score in sorted(verdict.scores.items(), key=lambda item: -item[1])
        if score >= _LOWEST_SCORE_SHOWN or name == moderator.score_names[0]
    ]
    language = (
        []
        if verdict.covered
        else [f"{verdict.language}; the model covers English, so abuse here can go unseen"]
    )
    cause = [f"{cause.detail} breaks {cause.norm}" for cause in verdict.causes if cause.kind != "score"]
    for label, parts in (("Words", words), ("Scores", scores), ("Cause", cause), ("Language", language)):
        if parts:
            stdout.print(Text.assemble((f"{label:<9}", "bold"), inert(", ".join(parts))))
