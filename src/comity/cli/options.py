"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from comity.model.scorer import Effort

RulesOption = Annotated[
    str, typer.Option("--rules", help="A preset (comments, twitch, strict) or a rules file.")
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder, in place of the default model.")
]
EffortOption = Annotated[
    Effort,
    typer.Option(
        "--effort", help="fast: the screen alone. full: always the encoder. auto: only where in doubt."
    ),
]
TextColumnOption = Annotated[
    str | None,
    typer.Option("--text", "--column", metavar="COLUMN", help="The column of texts, if it is not found."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LabelOption = Annotated[
    str | None,
    typer.Option("--label", metavar="COLUMN", help="The column of labels: 0 or 1, yes or no, or a share."),
]
PositiveOption = Annotated[
    str | None, typer.Option("--positive", metavar="VALUES", help="The labels that mean yes, between commas.")
]
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--database",
        metavar="URL",
        help="sqlite:///FILE or postgresql://... By default COMITY_DATABASE_URL, or a file in COMITY_HOME.",
    ),
]
