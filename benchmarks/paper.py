"""Tables 2 to 5 of Chen et al. 2019, with the single-classifier baseline."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.common import examples, labelled, print_table, starting_lexicon
from benchmarks.judged import KINDS, judgements
from comity.lexicon.lexicon import Lexicon
from comity.model import folder
from comity.model.model import Model, Part
from comity.model.scorer import Scorer
from comity.training import personal_attacks
from comity.training.backbones import Task, backbone_class
from comity.training.examples import Examples
from comity.training.metrics import auc, by_subspace, interval
from comity.training.splitting import split
from comity.training.train import Settings, acquiring
from comity.training.unravel import Round, best, unravel

_SUBSPACES = ("all", "explicit", "other")


def experiment(base: Model, rows: Examples, start: Lexicon, settings: Settings) -> dict[str, Any]:
    """Run the loop, and score the test rows after every round. Only validation rows pick the round."""
    train, validation, test = (
        replace(part, texts=base.folder().fold_many(part.texts)) for part in split(rows)
    )
    task = Task(base, settings.score, train, validation, embeddings=settings.embeddings)
    backbone = backbone_class(settings.backbone)(task)

    def scored(part: Part) -> np.ndarray:
        return Scorer(base.with_only(part), "full").score(test.texts)[:, 0]

    single = scored(backbone.fit(Lexicon())[0])
    rounds: list[Round] = []
    tested = []
    for part, _ in unravel(backbone, validation, start, acquiring(task, settings, Lexicon()), rounds):
        tested.append((scored(part), part.heads.split.found_in(test.texts)))
    scores, explicit = tested[best(rounds).number - 1]
    return {
        "best": best(rounds).number,
        "single": by_subspace(test.labels, single, explicit),
        "gain": interval(
            lambda truth, new, old: auc(truth, new) - auc(truth, old), test.positive, scores, single
        ),
        "rounds": [
            {
                "terms": one.terms,
                "validation": one.validation,
                "test": by_subspace(test.labels, *results),
                "found": [term.term for term in sorted(one.found, key=lambda term: -(term.score or 0))],
            }
            for one, results in zip(rounds, tested, strict=True)
        ],
    }


def print_tables(name: str, results: dict[str, Any]) -> None:
    rounds, judged = results["rounds"], judgements()
    kept, (low, high) = rounds[results["best"] - 1]["test"], results["gain"]
    gain = kept["all"]["auc"] - results["single"]["all"]["auc"]
    print_table(
        f"{name}, table 2. Round {results['best']} gains "
        f"{100 * gain:+.2f} AUC ({100 * low:+.2f} to {100 * high:+.2f})",
        ("Test rows", "AUC", "Spearman"),
        (
            (f"{title}, {subspace}", *(f"{100 * value:.2f}" for value in found[subspace].values()))
            for title, found in (("Unravelled", kept), ("Single classifier", results["single"]))
            for subspace in _SUBSPACES
        ),
    )
    numbers = ["Round", *map(str, range(1, len(rounds) + 1))]
    print_table(
        f"{name}, table 3",
        numbers,
        (
            (
                f"{measure}, {part}, {subspace}",
                *(f"{100 * one[part][subspace][measure]:.2f}" for one in rounds),
            )
            for measure in ("auc", "spearman")
            for part in ("validation", "test")
            for subspace in _SUBSPACES
        ),
    )
    kinds = (*KINDS, "not judged")
    added = [
        {k: [t for t in one["found"] if judged.get(t, kinds[-1]) == k] for k in kinds} for one in rounds[:-1]
    ]
    print_table(
        f"{name}, table 4 (model-labelled)",
        numbers,
        [
            ("Size", *(one["terms"] for one in rounds)),
            ("Added", "", *(len(one["found"]) for one in rounds[:-1])),
            *((kind, "", *(len(found[kind]) for found in added)) for kind in kinds),
        ],
    )
    rows = (
        (number, *(", ".join(found[kind][:3]) for kind in kinds)) for number, found in enumerate(added, 2)
    )
    print_table(f"{name}, table 5", ("Round", *kinds), rows)


def main(
    data: Path,
    corpus: Annotated[
        Path | None, typer.Option(help="The Personal Attacks folder, in place of jigsaw2018.")
    ] = None,
    backbone: Annotated[list[str] | None, typer.Option(help="By default, gru and default.")] = None,
    terms: str = "paper",
    train_rows: Annotated[int | None, typer.Option(help="Train on a random sample of this size.")] = None,
    embeddings: Path | None = None,
    keep: Annotated[
        Path | None, typer.Option(help="A folder for results, which later runs print again.")
    ] = None,
) -> None:
    base = folder.load()
    rows = personal_attacks.load(corpus) if corpus else examples(labelled(data, "jigsaw2018", None))
    if train_rows:
        train = np.random.default_rng(0).permutation(np.flatnonzero(rows.splits == "train"))[:train_rows]
        rows = rows.take(np.append(train, np.flatnonzero(rows.splits != "train")))
    start = starting_lexicon(data, base)
    for name in backbone or ("gru", "default"):
        kept = keep and keep / f"{name}-{terms}.json"
        if kept and kept.exists():
            results = json.loads(kept.read_text())
        else:
            results = experiment(
                base,
                rows,
                start,
                Settings(backbone=name, terms=terms, embeddings=embeddings if name == "gru" else None),
            )
        if kept:
            kept.write_text(json.dumps(results))
        print_tables(f"{name} on {corpus.name if corpus else 'jigsaw2018'}", results)


if __name__ == "__main__":
    typer.run(main)
