"""Judging on this machine's other cores.

The screen is mostly Python, so it takes processes. The scan's own reads and writes, and judges a batch itself
whenever the workers have enough to do or are still starting.
"""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread

from comity.errors import ComityError
from comity.scanning.batches import Judge
from comity.scanning.job import Judging
from comity.verdict import Verdicts

# Enough batches to last a worker while the scan's own process is busy.
_BATCHES_AHEAD = 4

_judge: Callable[[list[str]], Verdicts]  # in a worker


@contextmanager
def shared_judge(workers: int, judging: Judging, here: Callable[[list[str]], Verdicts]) -> Iterator[Judge]:
    """Yield a judge that reads ahead, and so is not for pipes."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (judging,))

    def judge(batches: Iterator[list[str]]) -> Iterator[Verdicts]:
        waiting: deque[Future[Verdicts]] = deque()
        for texts in batches:
            busy = sum(not future.done() for future in waiting)
            if busy < _BATCHES_AHEAD * sum(future.done() for future in started):
                waiting.append(pool.submit(_work, texts))
            else:
                waiting.append(Future())
                waiting[-1].set_result(here(texts))
            while waiting and (waiting[0].done() or len(waiting) > _BATCHES_AHEAD * (workers + 1)):
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)

    try:
        # Ctrl-C is the scan's to answer. A new process goes on ignoring what its parent did.
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            started = [pool.submit(_work, []) for _ in range(workers)]
        finally:
            signal.signal(signal.SIGINT, usual)
        yield judge
    except BrokenExecutor:
        raise ComityError("A worker died, perhaps for lack of memory. Run the command again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(judging: Judging) -> None:
    global _judge
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows passes on no such setting
    Thread(target=_end_with_scan, daemon=True).start()
    _judge = judging.judge(judging.moderator())


def _end_with_scan() -> None:
    """A pool's worker would wait for ever for a scan that was killed."""
    if scan := multiprocessing.parent_process():
        scan.join()
        os._exit(1)


def _work(texts: list[str]) -> Verdicts:
    return _judge(texts)
