"""Speed through each interface, beside the peers in the same run. Nothing else should be running."""

import csv
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import numpy as np
import typer
from profanity_check import predict_prob

from benchmarks.common import command, labelled, print_table, read
from benchmarks.peers import detoxify
from comity import Moderator
from recipe.sources import TEST_CHANNELS

_DETOXIFY_SAMPLES = {"comments": 400, "chat": 2000}
_BULK = {"comments": 6000, "chat": 50_000}
_REPEATS = 3
Scoring = Callable[[list[str]], object]


def inputs(data: Path) -> dict[str, list[str]]:
    """Comments at their natural rate of abuse, and the test channels' chat. None was trained on."""
    sets = [labelled(data, name, "dev") for name in ("jigsaw2018", "civil_comments")]
    comments = np.random.default_rng(0).permutation(
        np.concatenate([s["text"][s["natural_rate"]] for s in sets])
    )
    chat = read(data / "chat" / "twitch.parquet")
    stretches = [chat["text"][chat["channel"] == channel][:7500] for channel in TEST_CHANNELS]
    return {"comments": comments.tolist(), "chat": np.concatenate(stretches).tolist()}


def seconds(scoring: Scoring, texts: list[str]) -> float:
    started = time.perf_counter()
    scoring(texts)
    return time.perf_counter() - started


def _spread(texts: Sequence[str], count: int) -> list[str]:
    return list(texts[:: len(texts) // count][:count])


def _library(texts: dict[str, list[str]]) -> None:
    peer = detoxify()
    peer(["warm up"])
    # Each run gets a new Moderator, which remembers no word from the run before.
    systems: dict[str, Callable[[], Scoring]] = {
        "alt-profanity-check": lambda: predict_prob,
        "`score`": lambda: Moderator().score,
        "`score`, full": lambda: Moderator(effort="full").score,
        "`score`, fast": lambda: Moderator(effort="fast").score,
        "`check_many`": lambda: Moderator().check_many,
        "`check_many`, explained": lambda: lambda batch: Moderator().check_many(batch, explain=True),
        "`check_many`, fast": lambda: Moderator(effort="fast").check_many,
    }
    base = {
        kind: count / seconds(peer, _spread(texts[kind], count)) for kind, count in _DETOXIFY_SAMPLES.items()
    }
    rows = [["Detoxify", *(f"{rate:,.1f}" for rate in base.values())]]
    for name, build in systems.items():
        runs = 1 if "full" in name else _REPEATS
        rates = {k: n / median(seconds(build(), texts[k][:n]) for _ in range(runs)) for k, n in _BULK.items()}
        rows.append([name, *(f"{rate:,.0f} ({rate / base[kind]:,.0f}x)" for kind, rate in rates.items())])
    print_table("Texts a second (times Detoxify)", ("", "Comments", "Chat"), rows)

    moderator, fast = Moderator(), Moderator(effort="fast")
    single: dict[str, Scoring] = {
        "Detoxify": peer,
        "alt-profanity-check": predict_prob,
        "`check`": lambda batch: moderator.check(batch[0]),
        "`check`, fast": lambda batch: fast.check(batch[0]),
    }
    rows = []
    for name, scoring in single.items():
        times = [
            [1000 * seconds(scoring, [text]) for text in _spread(found, 200)] for found in texts.values()
        ]
        rows.append([name, *(f"{np.median(found):.2f} / {np.quantile(found, 0.95):.2f}" for found in times)])
    print_table("Milliseconds for one text, median / 95th percentile", ("", "Comment", "Chat"), rows)


def _commands(texts: dict[str, list[str]]) -> None:
    taken, memory = np.median([command("check", "you're an 1d10t") for _ in range(7)], axis=0)
    rows = [["`comity check`", f"{taken:.2f}", "", f"{memory:.0f}"]]
    with tempfile.TemporaryDirectory() as scratch:
        for kind, found in texts.items():
            for count, effort in ((100, "auto"), (_BULK[kind], "auto"), (_BULK[kind], "fast")):
                with Path(scratch, "in.csv").open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows([("id", "text"), *enumerate(found[:count])])
                taken, memory = command(
                    "scan", file.name, "-o", Path(scratch, "out.jsonl"), "--effort", effort
                )
                rows.append(
                    [
                        f"`comity scan`, {count:,} rows of {kind}, {effort}",
                        f"{taken:.2f}",
                        f"{count / taken:,.0f}",
                        f"{memory:.0f}",
                    ]
                )
    print_table("Whole commands, start-up included", ("", "Seconds", "Rows a second", "Peak MB"), rows)


def main(data: Path) -> None:
    texts = inputs(data)
    _library(texts)
    _commands(texts)


if __name__ == "__main__":
    typer.run(main)
