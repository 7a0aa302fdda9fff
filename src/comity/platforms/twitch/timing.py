"""How long things may take, in seconds, and the waits that follow from it."""

import asyncio
import random
import time
from collections import deque

from comity.replaying.wording import clock, length

#: Between two looks at what there is to do.
TICK = 0.1
#: Twitch allows 20 joins and 20 logins in 10 seconds, by its own clock.
LIMIT_WINDOW = 10.5
#: For a socket to open or a request or PING to be answered.
ANSWER = 10.0
#: Of silence in chat before a PING.
SILENCE = 5.0
#: For a JOIN to be confirmed.
JOIN = 4.0
#: For an old socket to deliver its last lines once a new one has taken over.
HANDOVER = 1.0
#: For an action to show on both IRC and EventSub.
ECHO = 2.0
#: By how much EventSub's keepalive, or a message sent just before a timeout, may be late.
LATE = 5.0
#: Between two reads of the token file, two requests for the streams' state and two validations.
LOGIN, STREAMS, VALIDATION = 1.0, 60.0, 3300.0
#: Before a refused join or subscription is tried again.
REFUSED = 60.0
FIRST_RETRY, LONGEST_RETRY = 0.25, 30.0


def backoff(failures: int) -> float:
    return min(FIRST_RETRY * 2 ** min(failures, 20), LONGEST_RETRY) * random.uniform(0.5, 1)


def between(start: float, end: float) -> str:
    return f"from {clock(int(start), True)} to {clock(int(end), True)} UTC ({length(end - start)})"


class Pace:
    """Lets 20 through in any `LIMIT_WINDOW`."""

    def __init__(self) -> None:
        self._passed: deque[float] = deque(maxlen=20)

    async def wait(self) -> None:
        while len(self._passed) == 20 and (left := self._passed[0] + LIMIT_WINDOW - time.monotonic()) > 0:
            await asyncio.sleep(left)
        self._passed.append(time.monotonic())
