"""Running the learning loop in the background."""

import time

from comity.review.learning.loop import Loop
from comity.server.perspective.attributes import SCORE_OF, SERVED
from comity.server.service import Service

SUGGESTED = {name: SCORE_OF[served] for name, served in SERVED.items() if served in SCORE_OF}
#: With more than this many a second, chat is busy.
BUSY_MESSAGES = 200


def add_learning(service: Service) -> None:
    loop, taken, since = Loop(service.desk, SUGGESTED), 0, time.monotonic()

    def step() -> None:
        nonlocal taken, since
        busy = service.taken - taken > BUSY_MESSAGES * (time.monotonic() - since)
        taken, since = service.taken, time.monotonic()
        loop.step(busy)

    service.every(1, step)
