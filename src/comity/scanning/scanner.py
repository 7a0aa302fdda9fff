"""Scanning one file or many, here or on a cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from comity.scanning.batches import Judge
from comity.scanning.job import Judging, Reading
from comity.scanning.scan import Scanner


@contextmanager
def scanner_for(files: list[Path], reading: Reading, judging: Judging, ray: str | None) -> Iterator[Scanner]:
    """:param ray: the address of a cluster that is to do the judging."""
    moderator = (replace(judging, device="cpu") if ray else judging).moderator()
    with ExitStack() as stack:
        judge: Judge = partial(moderator.check_many, explain=judging.explain)
        if ray:
            from comity.scanning.cluster import cluster_judge

            judging = replace(judging, rules=moderator.rules)
            judge = stack.enter_context(cluster_judge(ray, files, reading, judging))
        yield Scanner(moderator, judge, [moderator.fingerprint, judging.explain, judging.device])
