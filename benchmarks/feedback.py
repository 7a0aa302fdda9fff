"""What a community's live model gains from its moderators' decisions."""

import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer

import comity
from benchmarks.common import labelled, print_table
from comity.charts import line_chart
from comity.message import Message
from comity.review import decisions, intake
from comity.review.desk import Desk
from comity.review.learning.loop import Loop
from comity.review.learning.versions import list_versions
from comity.store.database import Store
from comity.training.metrics import average_precision

_CHANNEL, _STAGES = "tanks", (0, 100, 500, 2000)
# The rows have no authors or times. This far apart, none is another's context.
_SECONDS_APART = 300


def decide(desk: Desk, rows: Sequence[tuple[int, str, bool]]) -> None:
    """Each row is posted, reported unless it was flagged, and then removed or approved."""
    messages = [Message(f"player{n}", text, n * _SECONDS_APART, str(n)) for n, text, _ in rows]
    intake.take(desk, [intake.Post(_CHANNEL, message) for message in messages])
    for number, _, toxic in rows:
        item = decisions.report(desk, _CHANNEL, str(number), "benchmark")
        decisions.decide(desk, item, decisions.Decision("remove" if toxic else "approve", "benchmark"))


def stages(desk: Desk, data: Path, split: str, seed: int) -> Iterator[tuple[int, float, str, float]]:
    train, test, loop = labelled(data, "gametox", "train"), labelled(data, "gametox", split), Loop(desk)
    order = np.random.default_rng(seed).permutation(len(train["text"]))[: _STAGES[-1]]
    rows = [(n, train["text"][at], bool(train["toxic"][at])) for n, at in enumerate(order)]
    for done, count in zip((0, *_STAGES), _STAGES, strict=False):
        decide(desk, rows[done:count])
        started = time.perf_counter()
        loop.round(_CHANNEL)
        taken, tried = time.perf_counter() - started, list_versions(desk, _CHANNEL)["versions"]
        scores = desk.communities.moderator(_CHANNEL).score(test["text"].tolist())["toxicity"]
        outcome = f"{tried[0]['state']}: {tried[0]['reason']}" if tried else "the base model"
        yield count, average_precision(test["toxic"] == 1, scores), outcome, taken


def plot(points: list[tuple[float, float]], split: str) -> str:
    """A file of its own needs the styles that a page would give it."""
    low, high = (round(extreme(y for _, y in points), 1) for extreme in (min, max))
    chart = line_chart(
        {f"GameTox, {split} rows": [(count / 1000, y) for count, y in points]},
        x_title="thousands of decisions",
        y_title="AUPRC of the live model",
        x_range=(0, _STAGES[-1] / 1000),
        y_range=(low - 0.05, high + 0.05),
    )
    page = (Path(comity.__file__).parent / "templates" / "base.html").read_text(encoding="utf-8")
    styles = re.findall(r"(?ms)^(?::root \{.*?^\}|\.(?:chart|series-)[^\n]*)", page)
    style = "".join(styles) + "svg { background: var(--card); font-family: system-ui, sans-serif; }"
    head, _, rest = str(chart).partition(">")
    return f'{head} xmlns="http://www.w3.org/2000/svg"><style>{style}</style>{rest}\n'


def main(data: Path, out: Path = Path("feedback.svg"), split: str = "test", seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as scratch, Store(f"sqlite:///{scratch}/comity.db") as store:
        found = list(stages(Desk(store), data, split, seed))
    print_table(
        f"GameTox's {split} rows, after its train labels have come in as decisions",
        ("Decisions", "AUPRC", "Gain", "The newest version", "Seconds to learn"),
        [
            (f"{n:,}", f"{y:.3f}", f"{y - found[0][1]:+.3f}", said, f"{taken:.1f}")
            for n, y, said, taken in found
        ],
    )
    out.write_text(plot([row[:2] for row in found], split), encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
