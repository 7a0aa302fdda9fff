"""The live stream of what is stored, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from comity.errors import StoreError
from comity.review.events import Event
from comity.server.access import Reviewer, identify
from comity.server.api.shapes import Channel
from comity.server.limits import Refusal
from comity.server.service import Service, TheService
from comity.store.columns import to_json

router = APIRouter(tags=["review"])
_MOST_UNSENT = 5000
_PULSE_SECONDS = 1


@router.get(
    "/events", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}}
)
async def events(
    request: Request, service: TheService, _: Reviewer, channel: Channel | None = None, chat: bool = False
) -> StreamingResponse:
    """Each event is JSON with a `type`: `ready`, `item`, `merged`, `settings` and, with `chat`, `message`.

    Nothing is replayed, so read the queue after `ready`. A slow reader is cut off. Scope: review.
    """
    if service.desk.events.listeners >= service.limits.streams:
        raise Refusal(
            503, "streams", f"The server has its limit of {service.limits.streams} streams.", retry=10
        )
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_stream(request, service, channel, chat), 200, headers, "text/event-stream")


async def _stream(request: Request, service: Service, channel: str | None, chat: bool) -> AsyncIterator[str]:
    loop, arrived, unsent = asyncio.get_running_loop(), asyncio.Event(), list[Event]([{"type": "ready"}])

    def hear(event: Event) -> None:
        wanted = (chat or event["type"] != "message") and (not channel or event["channel"] in (channel, ""))
        if wanted and len(unsent) <= _MOST_UNSENT:
            unsent.append(event)
            if len(unsent) == 1:
                loop.call_soon_threadsafe(arrived.set)

    with service.desk.events.listening(hear):
        checked = loop.time()
        while not service.stopping.is_set() and len(unsent) <= _MOST_UNSENT:
            if loop.time() - checked >= _PULSE_SECONDS:
                if not await _still_allowed(request):
                    return
                checked = loop.time()
            arrived.clear()
            batch = unsent[:]
            del unsent[: len(batch)]
            yield "".join(f"data: {to_json(event)}\n\n" for event in batch) or ":\n\n"
            if not unsent:
                waiting = asyncio.ensure_future(arrived.wait())
                try:
                    await asyncio.wait([waiting], timeout=_PULSE_SECONDS)
                finally:
                    waiting.cancel()


async def _still_allowed(request: Request) -> bool:
    try:
        return bool(await identify(request, "review"))
    except (Refusal, StoreError):
        return False
