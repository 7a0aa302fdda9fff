"""The review queue and its decisions."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from comity.review import decisions, queue
from comity.review.decisions import Decision, Ruling
from comity.server.access import Reviewer
from comity.server.api.shapes import Body, Channel, DecisionOut, Id, ItemOut, Json, MessageOut, Name
from comity.server.service import TheService

router = APIRouter(tags=["review"])


class Wanted(BaseModel):
    state: Literal["pending", "decided"] = "pending"
    channel: Channel | None = None
    norm: Name | None = None
    reason: Name | None = None
    search: Name | None = Field(None, description="Part of a message's text or of its author's name.")
    limit: int = Field(50, ge=1, le=200)
    after: int | None = Field(None, ge=0, lt=2**53, description="The id of the last item of the page before.")
    after_urgency: float = Field(0, ge=0, le=100, description="That item's urgency.")


class Page(BaseModel):
    items: list[ItemOut]
    total: int


class Penalty(BaseModel):
    kind: str
    seconds: int | None


class Detail(ItemOut):
    messages: list[MessageOut]
    context: dict[Literal["before", "after", "earlier"], list[MessageOut]]
    strikes: int
    next_penalty: Penalty


class DecisionIn(Body):
    action: Ruling
    seconds: int | None = Field(None, description="For a timeout.")


class Labels(Body):
    norms: list[Name] = Field(max_length=30)


class Report(Body):
    channel: Channel
    message_id: Name


@router.get("/queue", response_model=Page)
def get_queue(wanted: Annotated[Wanted, Query()], service: TheService, _: Reviewer) -> Json:
    """Pending items, the most urgent first, or decided ones, the newest first. Scope: review."""
    chosen = queue.Filter(wanted.state, wanted.channel, wanted.norm, wanted.reason, wanted.search)
    after = None if wanted.after is None else (wanted.after_urgency, wanted.after)
    return queue.page(service.desk, chosen, wanted.limit, after)


@router.post("/queue", response_model=Detail)
def report(body: Report, service: TheService, caller: Reviewer) -> Json:
    """Report a stored message that was not flagged. Scope: review."""
    return queue.detail(
        service.desk, decisions.report(service.desk, body.channel, body.message_id, caller.name)
    )


@router.get("/queue/{item}", response_model=Detail)
def get_item(item: Id, service: TheService, _: Reviewer) -> Json:
    """An item with its context. Scope: review."""
    return queue.detail(service.desk, item)


@router.post("/queue/{item}/decision", response_model=DecisionOut)
def decide(item: Id, body: DecisionIn, service: TheService, caller: Reviewer) -> Json:
    """Decide an item. If someone else has, the answer is 409. Scope: review."""
    return decisions.decide(service.desk, item, Decision(body.action, caller.name, seconds=body.seconds))


@router.put("/queue/{item}/norms", status_code=204)
def relabel(item: Id, body: Labels, service: TheService, caller: Reviewer) -> None:
    """Say which norms an item really breaks. Scope: review."""
    decisions.relabel(service.desk, item, body.norms, caller.name)


@router.delete("/decisions/{decision}", status_code=204)
def undo(decision: Id, service: TheService, caller: Reviewer) -> None:
    """Take a decision back. Its item is pending again. Scope: review."""
    decisions.undo(service.desk, decision, caller.name)
