"""Actions on a platform: their state, the alarm, and clearing a phrase."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from comity.review.live import alarm, outbox, progress, sweeps
from comity.rules.actions import Action
from comity.server.access import Reviewer
from comity.server.api.shapes import Body, Channel, Id, Json, Name
from comity.server.live.shapes import Approved, Held, ItemActions, Matches, Queued, Started
from comity.server.service import TheService

router = APIRouter()
Number = Annotated[int, Field(ge=0, lt=2**53)]


class Approval(Body):
    upto: Number = Field(description="From the list that was shown.")
    item: Number | None = None


class Phrase(Body):
    phrase: Name
    back: float = Field(300, ge=0, le=3600, description="How many seconds of past chat to clear.")


class Clearing(Phrase):
    catch: float = Field(60, ge=0, le=86_400, description="For how many seconds to go on catching it.")
    action: Literal["delete", "timeout", "ban"] = "delete"
    seconds: int | None = Field(None, description="For a timeout.")


class Again(Body):
    actions: list[Number] = Field(max_length=2000)


@router.get("/queue/{item}/actions", response_model=ItemActions)
def get_actions(item: Id, service: TheService, _: Reviewer) -> Json:
    """Whom a decision on an item reaches on its platform, and what became of earlier ones. Scope: review."""
    return progress.of_item(service.desk, item)


@router.post("/live/{channel}/actions", response_model=Queued)
def send_again(channel: Channel, body: Again, service: TheService, caller: Reviewer) -> dict[str, int]:
    """Send actions that failed, were dropped, were spared or are in doubt. Scope: review."""
    return {"queued": outbox.send_again(service.desk, channel, body.actions, caller.name)}


@router.get("/live/{channel}/held", response_model=Held)
def get_held(
    channel: Channel, service: TheService, _: Reviewer, item: Annotated[Number | None, Query()] = None
) -> Json:
    """What the rules proposed since the alarm stopped automatic actions. Scope: review."""
    return alarm.preview(service.desk, channel, item)


@router.post("/live/{channel}/held", response_model=Approved)
def approve(channel: Channel, body: Approval, service: TheService, caller: Reviewer) -> dict[str, int]:
    """Carry out what was proposed, but for the spared. Scope: review."""
    return {"accounts": alarm.approve(service.desk, channel, body.upto, caller.name, body.item)}


@router.delete("/live/{channel}/alarm", status_code=204)
def resume(channel: Channel, service: TheService, caller: Reviewer) -> None:
    """End the alarm, so that automatic actions go on. Scope: review."""
    alarm.resume(service.desk, channel, caller.name)


@router.post("/live/{channel}/phrases/preview", response_model=Matches)
def preview(channel: Channel, body: Phrase, service: TheService, _: Reviewer) -> Json:
    """Whom clearing a phrase would reach. Nothing is sent. Scope: review."""
    return sweeps.preview(service.desk, channel, body.phrase, body.back)


@router.post("/live/{channel}/phrases", response_model=Started)
def clear(channel: Channel, body: Clearing, service: TheService, caller: Reviewer) -> dict[str, int]:
    """Clear a phrase from recent chat, and go on catching it. Scope: review."""
    action = Action(body.action, body.seconds)
    return {
        "id": sweeps.start(service.desk, channel, body.phrase, body.back, body.catch, action, caller.name)
    }


@router.delete("/live/{channel}/phrases/{phrase}", status_code=204)
def stop(channel: Channel, phrase: Id, service: TheService, caller: Reviewer, undo: bool = False) -> None:
    """Stop catching and sending. With `undo`, also take back what was done. Scope: review."""
    sweeps.stop(service.desk, channel, phrase, caller.name, undo)
