"""Step 8: fit the risk model to the moderated logs, and write the model into the package."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from comity.chat.features import FEATURES
from comity.lexicon.lexicon import Lexicon
from comity.model import folder
from comity.model.arrays import Floats, Mask
from comity.model.risk import Risk
from comity.moderator import Moderator
from comity.readers.logs import open_log
from comity.replaying.playback import decided_by, play
from comity.training.chat.fit_risk import fit_risk, without_precedents
from recipe.shipping import ship
from recipe.sources import training_logs

# One channel's spam bot made most of the removals. Where nothing is known of a channel's moderators, they
# are taken to be far laxer than that.
_UNKNOWN_BOT_WEIGHT = 0.35


class Played(NamedTuple):
    """A log's messages, with who removed each."""

    name: str
    texts: list[str]
    features: Floats
    flagged: Mask
    by_bot: Mask
    by_person: Mask


def played(path: Path, moderator: Moderator) -> Played:
    with open_log(path) as log:
        rows = list(play(log, moderator))
        deciders = np.array([None if row.line.reversed else decided_by(row.line, log.tick) for row in rows])
    features = np.array([row.features for row in rows], np.float32)
    flagged = np.array([row.verdict.flagged for row in rows])
    texts = [row.line.message.text for row in rows]
    return Played(path.stem, texts, features, flagged, deciders == "bot", deciders == "person")


def fit(logs: Iterable[Played], use: Collection[str] = FEATURES) -> Risk:
    """Each message is learned twice: as it was, and as in a channel that reports no removals."""
    _, _, features, _, by_bot, by_person = zip(*logs, strict=True)
    known, bot, person = np.vstack(features), np.concatenate(by_bot), np.concatenate(by_person)
    weights = np.concatenate([np.ones(len(bot)), 0.5 * np.where(bot, _UNKNOWN_BOT_WEIGHT, 1)])
    return fit_risk(np.vstack([known, without_precedents(known)]), np.tile(bot | person, 2), weights, use=use)


def train_risk(data: Path, work: Path, out: Path = folder.DEFAULT) -> None:
    """Write the finished model, by default into the package."""
    moderator = Moderator("twitch", work / "calibrated", lexicon=Lexicon())
    risk = fit(played(path, moderator) for path in training_logs(data))
    ship(replace(moderator.model, risk=risk), out)
