"""Collecting cyclic garbage by the clock, so that no pause is long.

Python collects once objects have grown in number. Chat stays in memory for two minutes and old messages
offset new ones, so that would be seldom, and every thread would then wait for a walk through all of them.
"""

import gc

from comity.server.service import Service

YOUNG_SECONDS, ALL_SECONDS = 0.25, 900


def add_collecting(service: Service) -> None:
    service.every(YOUNG_SECONDS, lambda: gc.collect(1))
    service.every(ALL_SECONDS, gc.collect)
