"""The file of examples that `train`, `evaluate` and `lexicon mine` read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from comity.cli.terminal import inert, stderr

if TYPE_CHECKING:
    from comity.training.examples import Examples

ExamplesArgument = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="Any table that scan reads, or the Personal Attacks corpus's folder."
    ),
]


def examples_from(
    file: Path,
    text: str | None,
    label: str | None,
    positive: str | None,
    group: str | None = None,
    *,
    labelled: bool = True,
) -> "Examples":
    from comity.training import personal_attacks
    from comity.training.examples import Columns, read_examples

    if (file / personal_attacks.COMMENTS).exists():
        return personal_attacks.load(file)
    examples = read_examples(file, Columns(text, label, positive, group), labelled=labelled)
    for note in examples.notes:
        stderr.print(inert(note))
    return examples
