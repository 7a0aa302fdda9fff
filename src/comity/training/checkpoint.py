"""What a run of training keeps after each round, so that it can go on after an interruption."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

from comity.files import replacing
from comity.lexicon.terms import Term
from comity.model import folder as model_folder
from comity.model.model import Model
from comity.training.unravel import Round, best


class Checkpoint:
    """A hidden folder beside the model's. Other data or settings give another `key`, and start afresh."""

    def __init__(self, destination: Path, key: str) -> None:
        destination = destination.resolve()
        self.folder = destination.with_name(f".{destination.name}.training") / key
        self._state = self.folder / "rounds.json"
        self.rounds: list[Round] = []
        if not self.folder.exists():
            self.remove()
        elif self._state.exists():
            for one in json.loads(self._state.read_bytes()):
                self.rounds.append(Round(**one | {"found": [Term(**term) for term in one["found"]]}))

    def best_model(self) -> Model:
        return model_folder.load(self.folder / f"round-{best(self.rounds).number}")

    def save(self, model: Model) -> None:
        """Record the last of `rounds`, and its model if it is the best so far."""
        if best(self.rounds) is self.rounds[-1]:
            model_folder.save(model, self.folder / f"round-{len(self.rounds)}", "round", "")
        with replacing(self._state) as draft:
            draft.write_text(json.dumps([asdict(one) for one in self.rounds]))

    def remove(self) -> None:
        shutil.rmtree(self.folder.parent, ignore_errors=True)
