"""Posting a channel's messages and removals, and reading them back."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from orjson import dumps
from pydantic import BaseModel, Field

from comity.message import ROLES, Message, Removal, RemovalKind
from comity.review import channels
from comity.review.intake import Post
from comity.server.access import Chatter, Reviewer
from comity.server.api.shapes import Body, Channel, ChatVerdictOut, Json, MessageOut, Name, Seconds, Text
from comity.server.service import TheService

router = APIRouter(prefix="/channels/{channel}", tags=["chat"])
MAX_MESSAGE_CHARACTERS = 20_000


class MessageIn(Body):
    author: Name
    text: Text = Field(max_length=MAX_MESSAGE_CHARACTERS)
    id: Name | None = Field(
        None, description="A message whose id the channel has already is not stored again."
    )
    time: Seconds | None = Field(None, description="Unix seconds. By default, now.")
    author_id: Name | None = None
    roles: tuple[Literal[ROLES], ...] = Field((), max_length=len(ROLES), fail_fast=True)  # type: ignore[valid-type]
    reply_to: Name | None = None
    first: bool | None = None
    emotes: tuple[Name, ...] = Field((), max_length=500, fail_fast=True)


class Messages(Body):
    messages: list[MessageIn] = Field(fail_fast=True)


class Receipt(BaseModel):
    id: str
    verdict: ChatVerdictOut
    item: int | None
    duplicate: bool


class Receipts(BaseModel):
    results: list[Receipt]


class RemovalIn(Body):
    kind: RemovalKind
    message_id: Name | None = None
    author: Name | None = None
    author_id: Name | None = None
    time: Seconds | None = None
    seconds: Annotated[Seconds, Field(gt=0)] | None = None
    moderator: Name | None = None


class Settled(BaseModel):
    item: int | None = Field(description="Null if no stored message fits.")


@router.post("/messages", response_model=Receipts)
async def post_messages(channel: Channel, body: Messages, service: TheService, caller: Chatter) -> Response:
    """Judge messages in their channel's context. They are on disk before the answer comes. Scope: chat."""
    service.admit(caller, len(body.messages))
    receipts = await service.take([Post(channel, Message(**dict(message))) for message in body.messages])
    return Response(dumps({"results": receipts}), media_type="application/json")


@router.post("/removals", response_model=Settled)
async def post_removal(channel: Channel, body: RemovalIn, service: TheService, caller: Chatter) -> Json:
    """Say what a moderator did on your platform, naming a message or an author. Scope: chat."""
    service.admit(caller, 1)
    return (await service.take([Post(channel, Removal(**dict(body)))]))[0]


@router.get("/messages", response_model=list[MessageOut])
def get_messages(
    channel: Channel, service: TheService, _: Reviewer, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[Json]:
    """The newest stored messages, the oldest first. Scope: review."""
    return channels.recent_chat(service.desk, channel, limit)
