"""Sending a channel's actions one after another, and none of them twice."""

import asyncio
from collections.abc import Callable
from functools import partial

from prometheus_client import Counter

from comity.errors import ComityError
from comity.platforms.connector import Connector, TryLater, Unsure
from comity.review.live import sending
from comity.review.live.sending import Job, Outcome
from comity.review.orders import Ban, Timeout, Warn
from comity.server.live.patience import stored
from comity.server.service import Service, log

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 30.0
_CRASH = "The server stopped while this was being sent."


class Sender:
    def __init__(self, service: Service, server: str, connector: Callable[[str], Connector]) -> None:
        self._service, self._server, self._connector = service, server, connector
        self._attempts = Counter(
            "comity_actions", "Actions tried", ["kind", "outcome"], registry=service.metrics.registry
        )

    async def send_all(self, channel: str) -> None:
        desk, stopping, failures = self._service.desk, self._service.stopping, 0
        while not stopping.is_set() and (
            job := await stored(partial(sending.claim, desk, channel, self._server))
        ):
            outcome = await self._attempt(job)
            await stored(partial(sending.finish, desk, job, outcome))
            self._attempts.labels(type(job.order).__name__.lower(), outcome.state).inc()
            failures = failures + 1 if outcome.state == "waiting" else 0
            if failures:
                pause = max(outcome.pause, FIRST_PAUSE * 2 ** min(failures - 1, 10))
                await asyncio.sleep(min(pause, LONGEST_PAUSE))

    async def _attempt(self, job: Job) -> Outcome:
        if job.doubt:
            return await self._inquire(job, _CRASH)
        try:
            return Outcome(
                "done", handle=await self._connector(job.platform).act(job.action.target, job.order)
            )
        except TryLater as error:
            hopeless = error.seconds > sending.STALE_SECONDS
            return Outcome("failed" if hopeless else "waiting", str(error), pause=error.seconds)
        except Unsure as error:
            return await self._inquire(job, str(error))
        except ComityError as error:
            return Outcome("failed", str(error))
        except Exception:
            log.exception("An action failed in an unforeseen way.")
            return await self._inquire(job, "Comity met an error, which is in its log.")

    async def _inquire(self, job: Job, cause: str) -> Outcome:
        try:
            done = await self._connector(job.platform).was_done(job.action.target, job.order, job.action.sent)
        except ComityError:
            done = None
        if done:
            return Outcome("done")
        # A connector knows only what was sent from its own machine, so after a takeover its no means little.
        perhaps = done is None or job.doubt
        if perhaps and isinstance(job.order, Warn | Timeout):
            return Outcome("unsure", f"{cause} It may have gone through, so it was not sent again.")
        return Outcome("waiting", cause, perhaps=perhaps and isinstance(job.order, Ban))
