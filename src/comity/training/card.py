"""The model card of a model that a user trained."""

from collections.abc import Mapping, Sequence
from typing import Any

from comity.model.model import Model
from comity.training.metrics import with_interval
from comity.training.unravel import Round, best


def card(base: Model, settings: Mapping[str, Any], rounds: list[Round], results: Mapping[str, Any]) -> str:
    options = chosen({**settings, "embeddings": None})  # a path may hold a name
    rows = ", ".join(f"{count:,} {name}" for name, count in results["rows"].items())
    table = [("On the test rows, with 95% intervals", "AUC", "Spearman")] + [
        (title, with_interval(results[key], "auc"), with_interval(results[key], "spearman"))
        for title, key in (("This model", "trained"), (base.version, "base"))
    ]
    return f"""# A Comity model for `{results["score"]}`

Made by `comity train` from the model {base.version}. Its other scores are that model's, whose card gives
their data, licences and limits.

- Settings: {options}.
- Distinct texts: {rows}. The folder holds their digests and terms learned from them, but no text.
- Kept round {best(rounds).number} of {len(rounds)}.

{markdown(table)}
"""


def chosen(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)


def markdown(table: Sequence[tuple[str, ...]]) -> str:
    """The headings come first."""
    rows = table[0], ("---",) * len(table[0]), *table[1:]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
