"""Choosing where a scan's rows are judged: in its own process, on the other cores too, or on a cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from comity.errors import InputError
from comity.model.encoder import CORES
from comity.moderator import Moderator
from comity.scanning.batches import Judge
from comity.scanning.job import Judging, Reading

# A smaller input is done before a worker has started.
WORTH_SHARING_BYTES = 2_000_000
# One process reads and writes for about this many.
_MOST_WORKERS = 3


@dataclass(frozen=True)
class Scanner:
    """:param identity: what the judge's verdicts depend on."""

    moderator: Moderator
    judge: Judge
    identity: list[object]


@contextmanager
def scanner_for(files: list[Path], reading: Reading, judging: Judging, ray: str | None) -> Iterator[Scanner]:
    """:param ray: the address of a cluster that is to do the judging."""
    if ray and any(map(_is_pipe, files)):
        raise InputError("--ray cannot read a pipe. Save it to a file first.")
    moderator = (replace(judging, device="cpu") if ray else judging).moderator()
    judging = replace(judging, rules=moderator.rules)
    with ExitStack() as stack:
        judge: Judge = partial(map, judging.judge(moderator))
        if ray:
            from comity.scanning.cluster import cluster_judge

            judge = stack.enter_context(cluster_judge(ray, files, reading, judging))
        elif workers := _workers(files, judging):
            from comity.scanning.workers import shared_judge

            judge = stack.enter_context(shared_judge(workers, judging, judging.judge(moderator)))
        yield Scanner(moderator, judge, [moderator.fingerprint, judging.explain, judging.device])


def _workers(files: list[Path], judging: Judging) -> int:
    """The encoder keeps every core busy by itself, and a pipe's rows are answered as they arrive."""
    if judging.effort != "fast" or judging.device != "cpu" or any(map(_is_pipe, files)):
        return 0
    size = sum(file.stat().st_size for file in files if file.is_file())
    return min(CORES - 1, _MOST_WORKERS) if size >= WORTH_SHARING_BYTES else 0


def _is_pipe(file: Path) -> bool:
    return str(file) == "-" or (file.exists() and not file.is_file())
