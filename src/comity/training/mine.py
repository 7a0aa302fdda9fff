"""Proposing terms from a file, with its labels or with the model's scores in their place."""

from dataclasses import replace

import numpy as np

from comity.errors import InputError
from comity.lexicon.lexicon import Lexicon
from comity.lexicon.terms import Term
from comity.model.model import Heads, Model, Part
from comity.model.scorer import Scorer
from comity.training.examples import Examples
from comity.training.fit_screen import fit_screen
from comity.training.mining import Miner


def mine(model: Model, examples: Examples, user: Lexicon) -> list[Term]:
    """Proposals that neither the model's lexicon nor the user has settled, the best first."""
    settled = user.only("active", "blocked", "allowed")
    examples = replace(examples, texts=model.folder(user.only("active")).fold_many(examples.texts)).distinct()
    labels = examples.labels
    if np.isnan(labels).any():
        labels = Scorer(model, "auto").score(examples.texts)[:, model.names.index(model.main_score)]
    elif examples.positive.all() or not examples.positive.any():
        raise InputError("Every text has the same label. Mining needs both kinds, or leave out --label.")
    scorer = Scorer(adapted(model, examples.texts, labels), "full")
    return Miner(examples.texts, labels).propose(
        scorer, model.lexicon.plus(user.only("active")).only("active"), settled
    )


def adapted(model: Model, folded: list[str], labels: np.ndarray) -> Model:
    """Half the encoder, which knows abuse, and half a new screen, which knows these texts' words."""
    part = model.part_for(model.main_score).column(model.main_score)
    screen = fit_screen(folded, labels[:, None], np.ones(len(labels), np.float32), start=part.screen)
    # Toxicity also rises with mere swearing and anatomy. Harassment is surer of what is an insult.
    judge = model.main_score if model.targets else "harassment"
    part = model.part_for(judge).column(judge)
    heads = Heads(part.heads.split, part.heads.weights / 2, part.heads.bias / 2, part.heads.blend / 2 + 0.5)
    return model.with_only(Part(part.names, screen, part.encoder, heads))
