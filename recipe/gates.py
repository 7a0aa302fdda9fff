"""Step 10: put the scout on the model's scale, choose its gates on dev rows, and add it to the model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from comity.lexicon.lexicon import Lexicon
from comity.model import folder
from comity.model.arrays import Floats, largest, sigmoid
from comity.model.encoder import Encoder
from comity.model.model import Heads, Scout
from comity.rules.norms import SCORES
from comity.training.backbones.refit import encode_all, screen_logits
from comity.training.calibration import calibrate
from recipe.rows import COMMENT_SETS, Rows
from recipe.shipping import ship

_ORDINARY = (*COMMENT_SETS, "chat_random", "chat_picked", "written:dev")
# The share of the encoder's flags that a gate lets through, for long texts, short ones and lean rules.
_KEPT = (0.98, 0.995, 0.97)
_KEPT_OF_DANGERS = {"threat": (0.99, 0.995, 0.98), "self_harm": (0.995, 0.995, 0.995)}
_LOWEST_GATE, _HIGHEST_GATE = 0.02, 0.25
# Toxicity also ranks the harmless texts. At 0.05, dev AUC on Civil Comments falls by another tenth.
_TOXICITY_GATE = 0.03


def choose_gates(work: Path, model: Path = folder.DEFAULT) -> None:
    """Rewrite the model with its scout."""
    finished, corpus = folder.load(model), Rows.load(work / "corpus.parquet")
    dev, part = corpus.take(corpus.dev & corpus.known.any(axis=1)), finished.parts[0]
    screened = screen_logits(part.screen, dev.texts)
    encoded = encode_all(part.encoder, dev.texts)
    wanted = sigmoid(part.heads.logits(encoded, part.heads.split.found_in(dev.texts), screened))

    trained = np.load(work / "scout.npz")
    encoder = Encoder(trained["graph"].tobytes(), part.encoder.tokenizer)
    seen = encode_all(encoder, dev.texts)
    raw = largest(seen.features @ trained["weights"], seen.firsts) + trained["bias"]
    rows = np.array([source.startswith(_ORDINARY) for source in dev.source])
    slope, blend, shift = np.array(
        [calibrate([raw[rows, at], screened[rows, at]], wanted[rows, at]) for at in range(len(SCORES))]
    ).T
    terms = trained["weights"] * slope, trained["bias"] * slope + shift, blend
    heads = Heads(Lexicon(), *(np.stack([term] * 2) for term in terms))

    foretold = sigmoid(slope * raw + blend * screened + shift)
    flagged = wanted >= [finished.cuts[name].threshold for name in SCORES]
    gates = np.column_stack([_gates(name, foretold[flagged[:, at], at]) for at, name in enumerate(SCORES)])
    print(*(f"{name}: {found}" for name, found in zip(SCORES, gates.T, strict=True)), sep="\n")
    scouted = replace(finished, parts=(replace(part, scout=Scout(encoder, heads, gates)),))
    ship(scouted, model)


def _gates(name: str, of_flagged: Floats) -> Floats:
    if name == "toxicity":
        return np.full(3, _TOXICITY_GATE, np.float32)
    kept = np.array(_KEPT_OF_DANGERS.get(name, _KEPT))
    return np.quantile(of_flagged, 1 - kept).clip(_LOWEST_GATE, _HIGHEST_GATE).round(3).astype(np.float32)
