"""What `comity train` and `comity lexicon mine` achieve, and how long they take."""

import re
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import typer

from benchmarks.common import command, examples, labelled, print_table, starting_lexicon
from benchmarks.judged import KINDS, judgements
from comity.lexicon.lexicon import Lexicon
from comity.model import folder
from comity.training.evaluation import evaluate_model
from comity.training.examples import Examples
from comity.training.metrics import with_interval
from comity.training.mine import mine

_HARMLESS = ("article", "people", "think", "time", "good", "really", "money", "source", "guy", "little")
_COMMENTS = 20_000


def training(data: Path) -> None:
    rows, test = labelled(data, "conda", "train"), examples(labelled(data, "conda"))
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "conda.parquet"), Path(scratch, "model")
        pq.write_table(pa.table({name: rows[name] for name in ("text", "toxic")}), source)
        taken, memory = command("train", source, "-o", out, "--label", "toxic")
        before, after = (evaluate_model(folder.load(model), test, "toxicity") for model in (None, out))
    cells = with_interval(before, "auc"), with_interval(after, "auc"), f"{taken:.1f}", f"{memory:.0f}"
    print_table(
        f"`comity train` on conda's {len(rows['text']):,} train rows",
        ("AUC before", "AUC after", "Seconds", "Peak MB"),
        [cells],
    )


def invented_words(count: int, random: np.random.Generator) -> list[str]:
    parts = (
        ("bl", "dr", "gl", "kr", "pl", "sn", "tr", "v", "z"),
        "aeiou",
        ("mb", "nd", "rv", "lk", "zz"),
        ("et", "in", "o", "ak", "le"),
    )
    return list(
        dict.fromkeys("".join(random.choice(list(part)) for part in parts) for _ in range(3 * count))
    )[:count]


def _common_insults(lexicon: Lexicon, texts: list[str]) -> tuple[str, ...]:
    terms = (term for text in texts for term in dict.fromkeys(match.term for match in lexicon.matches(text)))
    insults = (term.term for term in terms if (term.norm, term.origin) == ("harassment", "shipped"))
    counts = Counter(word for word in insults if " " not in word)
    return tuple(word for word, _ in counts.most_common(10))


def mining(data: Path, seed: int) -> None:
    model, judged, random = folder.load(), judgements(), np.random.default_rng(seed)
    wiegand = starting_lexicon(data, model)
    swapped, real, unjudged = [], [], set()
    for name in ("jigsaw2018", "civil_comments"):
        everything = examples(labelled(data, name, "train"))
        sample = everything.take(random.permutation(len(everything))[:_COMMENTS])
        insults = _common_insults(model.lexicon, sample.texts)
        swaps = dict(zip(insults + _HARMLESS, invented_words(20, random), strict=True))
        pattern = re.compile(rf"\b({'|'.join(swaps)})\b", re.IGNORECASE)
        changed = replace(
            sample, texts=[pattern.sub(lambda found, s=swaps: s[found[1].lower()], t) for t in sample.texts]
        )
        for title, rows in _with_and_without_labels(changed):
            started = time.perf_counter()
            top = {term.term for term in mine(model, rows, Lexicon())[:40]}
            counts = (sum(swaps[word] in top for word in words) for words in (insults, _HARMLESS))
            swapped.append((f"{name}, {title}", *counts, f"{time.perf_counter() - started:.0f}"))
        for title, start in (("the shipped lexicon", model), ("Wiegand's", replace(model, lexicon=wiegand))):
            terms = [term.term for term in mine(start, everything, Lexicon())[:100]]
            kinds = Counter(judged.get(term) for term in terms)
            real.append((f"{name}, beyond {title}", len(terms), *(kinds[kind] for kind in (*KINDS, None))))
            unjudged |= set(terms) - judged.keys()
    print_table(
        f"Invented words in the top 40, from {_COMMENTS:,} comments",
        ("", "Of 10 insults", "Of 10 harmless", "Seconds"),
        swapped,
    )
    print_table(
        "The first 100 terms from all train rows (model-labelled)", ("", "Terms", *KINDS, "not judged"), real
    )
    if unjudged:
        print("\nNot judged:", ", ".join(sorted(unjudged)))


def _with_and_without_labels(rows: Examples) -> list[tuple[str, Examples]]:
    return [("with labels", rows), ("without", replace(rows, labels=np.full(len(rows), np.nan)))]


def main(data: Path, seed: int = 0) -> None:
    training(data)
    mining(data, seed)


if __name__ == "__main__":
    typer.run(main)
