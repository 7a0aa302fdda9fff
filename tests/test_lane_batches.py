"""How a lane forms its batches."""

import asyncio
from threading import Barrier

from comity.server.batching import Lane


def results(lane, requests):
    async def run():
        found = await asyncio.gather(*(lane.run(work, [job], 1) for work, job in requests))
        await lane.close()
        return [result for (result,) in found]

    return asyncio.run(run())


def test_requests_are_batched_past_those_for_other_work():
    batches = []

    def upper(jobs):
        batches.append("".join(jobs))
        return [job.upper() for job in jobs]

    def double(jobs):
        batches.append("".join(jobs))
        return [job * 2 for job in jobs]

    lane = Lane("test", 1000, 1000)
    assert results(lane, zip([upper, double] * 2, "abcd", strict=True)) == ["A", "bb", "C", "dd"]
    assert (batches, lane.waiting) == (["ac", "bd"], 0)


def test_two_threads_run_two_batches_at_once():
    both = Barrier(2, timeout=20)
    assert sorted(results(Lane("test", 1000, 1, threads=2), [(lambda _: [both.wait()], 0)] * 2)) == [0, 1]
