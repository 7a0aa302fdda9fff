"""Writing the default model with its card."""

from pathlib import Path

from comity.model import folder
from comity.model.model import Model
from recipe.rows import OWN_DATA


def ship(model: Model, out: Path) -> None:
    card = (OWN_DATA / "MODEL_CARD.md").read_text(encoding="utf-8")
    print(folder.save(model, out, "default", card).version)
