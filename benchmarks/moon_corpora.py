"""The moderated Twitch logs, CONDA and CAD as histories of removals, each split into train, dev and test.

moon_norms.tsv holds the model-labelled norms of removed messages, each after a digest of its text.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.common import Columns, labelled
from comity import Message, Moderator
from comity.model.arrays import Indices
from comity.text.digest import digest
from comity.training.chat.history import Decision, History, recording
from comity.training.chat.learn import removals
from comity.training.chat.sampling import Period, periods, split
from comity.training.chat.sources import chat_files, read_history

_NORMS = Path(__file__).with_name("moon_norms.tsv")
_CAD_NORMS = {"person": "harassment", "identity": "discrimination", "affiliation": "incivility"}
_SHARES = 0.6, 0.2, 0.2


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    history: History
    periods: list[Period]

    @property
    def removed(self) -> Indices:
        return np.sort(np.concatenate([period.removed for period in self.periods]))

    def sample(self, events: int) -> "Corpus":
        random = np.random.default_rng(0)
        parts = (
            period._replace(removed=np.sort(random.permutation(period.removed)[: round(share * events)]))
            for period, share in zip(self.periods, _SHARES, strict=True)
        )
        return replace(self, periods=list(parts))


def twitch(data: Path) -> Corpus:
    """The labelled removals: all by people, and the first of each sampled text by bots."""
    norms = {int(line[:12], 16): tuple(line[13:].split()) for line in _NORMS.read_text().splitlines()}
    files = chat_files([data / "chat" / "moderated"], _note)
    history, rows, seen = read_history(files, Moderator(effort="fast"), _note), [], set()
    for by in ("person", "bot"):
        for row in history.removed_by(by).tolist():
            if (key := digest(history.said(row)[1])) in norms and (by == "person" or key not in seen):
                history.decisions[row] = history.decisions[row]._replace(norms=norms[key])
                rows.append(row)
                seen.add(key)
    return Corpus("Twitch", history, split(history, np.sort(rows)))


def conda(data: Path) -> Corpus:
    """A match is a stream, and a toxic line counts as removed at once. Whole matches go to each part."""
    table = labelled(data, "conda", None)
    table = {key: values[np.lexsort((table["seconds"], table["match"]))] for key, values in table.items()}
    part = np.random.default_rng(0).choice([0, 0, 0, 1, 2], table["match"].max() + 1)[table["match"]]
    part[(part < 2) & (table["split"] == "test")] = -1  # no published test row is learned from
    return _corpus("CONDA", "Dota 2", table, {"toxic": "harassment"}, part)


def cad(data: Path) -> Corpus:
    """Our copy has no threads, so each comment stands alone."""
    table = labelled(data, "cad", None)
    count = len(table["text"])
    table |= {"match": np.arange(count), "player": np.zeros(count), "seconds": np.zeros(count)}
    return _corpus("CAD", None, table, _CAD_NORMS, (table["split"] == "dev") + 2 * (table["split"] == "test"))


def _corpus(name: str, category: str | None, table: Columns, norms: dict[str, str], part: Indices) -> Corpus:
    with recording() as recorder:
        for row, (match, player, text, time) in enumerate(
            zip(*(table[key].tolist() for key in ("match", "player", "text", "seconds")), strict=True)
        ):
            recorder.add(f"{match:06}", Message(str(player), text or ""), time, category)
            if broken := tuple(norm for column, norm in norms.items() if table[column][row] >= 0.5):
                recorder.decisions[row] = Decision("person", norms=broken)
        history = recorder.finish()
    return Corpus(name, history, periods(history, removals(history, True), part))


def _note(text: str) -> None:
    print(text, file=sys.stderr)
