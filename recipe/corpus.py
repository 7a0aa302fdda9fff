"""Step 1: gather every train and dev row, choose the vocabulary and fold the texts."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from comity.text.characters import plain
from comity.text.digest import digests
from comity.text.fold import Folder
from comity.text.words import WORD
from recipe.rows import COLUMN, Rows
from recipe.sources import FOREIGN_CHANNELS, held_out_texts, read_chat, read_sets
from recipe.written import read_written, seed_terms

_VOCABULARY_SIZE = 24_000
# A word must be used in this many sets or channels, which keeps people's names out.
_FEWEST_SOURCES = 5
_FOREIGN = [f"chat:{channel}" for channel in FOREIGN_CHANNELS]


def build_corpus(data: Path, work: Path, warm_start: Path | None = None, exclude: Path | None = None) -> None:
    """Gather the rows. EXCLUDE is a file of further texts, one a line, that our own lines must not repeat."""
    rows = Rows.join([*read_sets(data, warm_start), *read_chat(data, warm_start)])
    hateful = rows.take(
        (rows.source == "dynahate") & ~rows.dev & (rows.labels[:, COLUMN["discrimination"]] == 1)
    )
    held_out = held_out_texts(data) + (exclude.read_text(encoding="utf-8").splitlines() if exclude else [])
    written = read_written([text for text in hateful.texts if 20 < len(text) < 70], held_out)
    words = _vocabulary(rows.take(~rows.dev & ~np.isin(rows.source, _FOREIGN)))
    rows = Rows.join([rows, *written])

    sensitive = {term for term in seed_terms() if " " not in term}
    folded = Folder({word: rank for rank, word in enumerate(words)}, sensitive).fold_many(rows.texts)
    rows.spans = [
        s if len(old) == len(new) else None
        for s, old, new in zip(rows.spans, rows.texts, folded, strict=True)
    ]
    work.mkdir(parents=True, exist_ok=True)
    trained_on = [
        text for text, used in zip(rows.texts, rows.known.any(axis=1) & ~rows.dev, strict=True) if used
    ]
    np.save(work / "trained_on.npy", digests(trained_on))
    rows.texts = folded
    rows.save(work / "corpus.parquet")
    (work / "words.txt").write_text("\n".join(words) + "\n")
    print(
        Counter(
            zip(
                (source.split("chat:")[0] or "chat" for source in rows.source), rows.dev.tolist(), strict=True
            )
        )
    )


def _vocabulary(rows: Rows) -> list[str]:
    """Ordinary words, the commonest first."""
    by_source: dict[str, Counter[str]] = defaultdict(Counter)
    for text, source in zip(rows.texts, rows.source, strict=True):
        by_source[source].update(set(WORD.findall(plain(text).lower())))
    counts, sources = (
        sum(by_source.values(), Counter()),
        Counter(w for found in by_source.values() for w in found),
    )
    usable = re.compile(r"(?!.*(.)\1\1)[a-z]{1,20}")
    words = [word for word in counts if sources[word] >= _FEWEST_SOURCES and usable.fullmatch(word)]
    return sorted(words, key=lambda word: (-counts[word], word))[:_VOCABULARY_SIZE]
