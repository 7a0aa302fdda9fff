"""Dev results, printed as a network trains."""

import time
from collections.abc import Callable

import numpy as np

from comity.training.fit_network import predict
from comity.training.metrics import auc, average_precision
from comity.training.network import Ids, Network
from recipe.rows import COLUMN, Rows

_ABUSE = [COLUMN[score] for score in ("harassment", "discrimination", "threat")]


def dev_results(dev: Rows, logits: np.ndarray) -> str:
    results = []
    for source, score in (
        ("jigsaw2018", "toxicity"),
        ("civil_comments", "toxicity"),
        ("dynahate", "discrimination"),
        ("cad", "discrimination"),
        ("written:identity", "discrimination"),
        ("written:personal", "harassment"),
    ):
        at = np.array([name.startswith(source) for name in dev.source]), COLUMN[score]
        results.append(f"{source} AUC {100 * auc(dev.labels[at] >= 0.5, logits[at]):.2f}")
    for source in ("chat_picked", "chat_random"):
        labels, scores = (
            values[dev.source == source][:, _ABUSE].max(axis=1) for values in (dev.labels, logits)
        )
        results.append(f"{source} AUPRC {average_precision(labels > 0.5, scores):.3f}")
    return ", ".join(results)


def reporter(network: Network, dev: Rows, ids: list[Ids], times: int = 4) -> Callable[[int, int], None]:
    started = time.monotonic()

    def on_step(step: int, steps: int) -> None:
        due = step * times // steps > (step - 1) * times // steps
        if due or step % 500 == 200:
            results = dev_results(dev, predict(network, ids)) if due else ""
            print(f"step {step}/{steps}, {time.monotonic() - started:.0f} s {results}", flush=True)

    return on_step
