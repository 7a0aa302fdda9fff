"""Live chat: the norms, the risk of removal, and what the preset twitch flags."""

import csv
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import typer
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.common import labelled, print_table, read
from benchmarks.peers import detoxify
from comity import Message, Moderator
from comity.chat.features import TEXT
from comity.chat.names import Names
from comity.chat.target import target_of
from comity.text.digest import digest
from comity.training.chat.fit_risk import without_precedents
from comity.training.metrics import average_precision, interval
from recipe.risk import Played, fit, played
from recipe.sources import CHAT_COLUMNS, TEST_CHANNELS, training_logs

_TEST_LOG = "chatty-riotgames2"
_FEWEST_POSITIVES = 10
# Detoxify is too slow for whole logs. It scores the removed messages and this many others, weighted up.
_DETOXIFY_SAMPLE = 2000
_FLAGS_JUDGED = 100


def _own(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def norms(data: Path) -> None:
    """Each norm, as the preset strict flags it, on written cases and on real chat."""
    moderator, cases, real = Moderator("strict"), _own("norms.tsv"), labelled(data, "twitch_model_labelled")
    verdicts = moderator.check_many(case["text"] for case in cases)
    scores = moderator.score(real["text"].tolist())
    f1s, areas, rows = {}, {}, []
    for norm, column in CHAT_COLUMNS.items():
        pairs = [
            (c["breaks"] == "1", norm in v.violations)
            for c, v in zip(cases, verdicts, strict=True)
            if c["norm"] == norm
        ]
        counts, positive, cells = Counter(pairs), real[column] > 0.5, ["", "", ""]
        if pairs:
            hits = counts[True, True]
            f1s[norm] = 2 * hits / (2 * hits + counts[True, False] + counts[False, True])
            cells = [f"{f1s[norm]:.2f}", counts[True, False], counts[False, True]]
        if positive.sum() >= _FEWEST_POSITIVES:
            areas[norm] = average_precision(positive, scores[norm])
        rows.append((norm, *cells, positive.sum(), f"{areas[norm]:.2f}" if norm in areas else ""))
    rows.append(("Mean", f"{np.mean([*f1s.values()]):.3f}", "", "", "", f"{np.mean([*areas.values()]):.3f}"))
    headings = "Norm", "F1", "Missed of 50", "Flagged of 50 near misses", "Twitch positives", "AUPRC"
    print_table("Norms", headings, rows)

    names, present = Names(["examplefox"], ()), {"viewer_one", "mossy77", "pixelpat"}
    aims = [
        (c["target"], target_of(Message("z", c["text"]), c["text"], names, present)[0])
        for c in _own("targets.tsv")
    ]
    print(f"\nThe target is right for {sum(wanted == found for wanted, found in aims)} of {len(aims)}.")


def risk(data: Path) -> None:
    moderator, peer = Moderator("twitch"), detoxify()
    logs = {path.stem: played(path, moderator) for path in sorted((data / "chat" / "moderated").iterdir())}
    training = [logs[path.stem] for path in training_logs(data)]

    def rows(
        tested: list[Played], risks: dict[str, np.ndarray], positive: np.ndarray, kept: np.ndarray
    ) -> list:
        texts, positive = (
            np.array([text for log in tested for text in log.texts], object)[kept],
            positive[kept],
        )
        found = []
        for name, scores in risks.items():
            low, high = interval(average_precision, positive, scores[kept])
            area = f"{average_precision(positive, scores[kept]):.3f} ({low:.2f} to {high:.2f})"
            found.append((name, area, f"{roc_auc_score(positive, scores[kept]):.3f}"))
        others = np.random.default_rng(0).choice(np.flatnonzero(~positive), _DETOXIFY_SAMPLE, replace=False)
        sample = np.concatenate([np.flatnonzero(positive), others])
        weights = np.where(positive[sample], 1, (~positive).sum() / _DETOXIFY_SAMPLE)
        judged = positive[sample], peer(texts[sample].tolist())
        measures = (
            measure(*judged, sample_weight=weights) for measure in (average_precision_score, roc_auc_score)
        )
        return [
            *found,
            ("Detoxify", *(f"{value:.3f}" for value in measures)),
            ("Chance", f"{positive.mean():.4f}", "0.5"),
        ]

    test = logs[_TEST_LOG]
    removed = test.by_bot | test.by_person
    risks = {
        "`risk`": moderator.risk.chances(test.features),
        "Told of no earlier removal": moderator.risk.chances(without_precedents(test.features)),
        "Fitted without context": fit(training, TEXT).chances(test.features),
    }
    title = f"{_TEST_LOG}: {removed.sum():,} of {len(removed):,} removed, {test.by_person.sum()} by people"
    print_table(title, ("", "AUPRC", "AUC"), rows([test], risks, removed, np.ones_like(removed)))
    print(
        f"\nThe preset flags {test.flagged.mean():.1%} of it, {test.flagged[removed].mean():.1%} of removed."
    )

    # Each channel is scored by a model that was fitted to the training logs of the others.
    tested, risks = list(logs.values()), {"`risk`": [], "Fitted without context": []}
    models = {}
    for log in tested:
        others = tuple(other.name for other in training if _channel(other) != _channel(log))
        if others not in models:
            chosen = [logs[name] for name in others]
            models[others] = fit(chosen), fit(chosen, TEXT)
        for found, model in zip(risks.values(), models[others], strict=True):
            found.extend(model.chances(log.features))
    by_person, by_bot = (
        np.concatenate([getattr(log, key) for log in tested]) for key in ("by_person", "by_bot")
    )
    found = rows(tested, {name: np.array(scores) for name, scores in risks.items()}, by_person, ~by_bot)
    print_table(
        f"All logs: {by_person.sum()} of {(~by_bot).sum():,} messages removed by people",
        ("", "AUPRC", "AUC"),
        found,
    )


def _channel(log: Played) -> str:
    return log.name.rstrip("0123456789")


def flags(data: Path, unjudged: Path | None = None) -> None:
    """What the preset twitch flags in the test channels. UNJUDGED gets sampled flags with no label."""
    chat, moderator = read(data / "chat" / "twitch.parquet"), Moderator("twitch")
    flagged, rows, total = [], [], 0
    for name in TEST_CHANNELS:
        own = chat["channel"] == name
        messages = [
            Message(*row)
            for row in zip(*(chat[key][own].tolist() for key in ("author", "text", "seconds")), strict=True)
        ]
        channel = moderator.channel(name)
        verdicts = [
            v for at in range(0, len(messages), 4000) for v in channel.check_many(messages[at : at + 4000])
        ]
        found = [
            (message, verdict) for message, verdict in zip(messages, verdicts, strict=True) if verdict.flagged
        ]
        rows.append((name, f"{len(messages):,}", f"{len(found) / len(messages):.2%}"))
        flagged, total = flagged + found, total + len(messages)
    print_table(
        "Flags",
        ("Channel", "Messages", "Flagged"),
        [*rows, ("All", f"{total:,}", f"{len(flagged) / total:.2%}")],
    )
    print(Counter(cause.name for _, verdict in flagged for cause in verdict.causes).most_common())

    # Each message has a lot of its own, so a change in a few flags leaves most of the sample as it is.
    sample = sorted(flagged, key=lambda one: Random(f"{one[0].author} {one[0].time}").random())[
        :_FLAGS_JUDGED
    ]
    fair = {row["digest"]: row["fair"] for row in _own("fair.tsv")}
    keys = [f"{digest(message.text):012x}" for message, _ in sample]
    print(f"\nOf {_FLAGS_JUDGED} flags:", dict(Counter(fair.get(key, "not judged") for key in keys)))
    if unjudged:
        lines = (
            f"{key}\t{'; '.join(f'{c.norm}: {c.detail}' for c in verdict.causes)}\t{message.text}\n"
            for key, (message, verdict) in zip(keys, sample, strict=True)
            if key not in fair
        )
        unjudged.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    app = typer.Typer(help=__doc__, pretty_exceptions_enable=False)
    for part in (norms, risk, flags):
        app.command()(part)
    app()
