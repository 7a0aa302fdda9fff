"""Judging texts on their own. Nothing of them is stored or logged."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Response
from orjson import dumps
from pydantic import BaseModel, Field

from comity.moderator import Moderator
from comity.server.access import Scorer
from comity.server.api.shapes import Body, Community, Json, Text, VerdictOut
from comity.server.service import Caller, Service, TheService
from comity.store.schema import EVERYWHERE

router = APIRouter(tags=["texts"])


class Options(Body):
    channel: Community = Field(
        EVERYWHERE, description="Whose rules and terms to use. By default, the server's."
    )


class One(Options):
    text: Text
    explain: bool = True


class Many(Options):
    texts: list[Text] = Field(fail_fast=True)
    explain: bool = False


class Verdicts(BaseModel):
    verdicts: list[VerdictOut]


@dataclass(frozen=True)
class Checking:
    moderator: Moderator
    explain: bool

    def __call__(self, texts: list[str]) -> list[Json]:
        return [verdict.to_dict() for verdict in self.moderator.check_many(texts, self.explain)]


@router.post("/check", response_model=VerdictOut)
async def check(body: One, service: TheService, caller: Scorer) -> Response:
    """Judge one text and explain the verdict. Scope: score."""
    (verdict,) = await _verdicts(service, caller, body, [body.text])
    return Response(dumps(verdict), media_type="application/json")


@router.post("/check-many", response_model=Verdicts)
async def check_many(body: Many, service: TheService, caller: Scorer) -> Response:
    """Judge many texts. The verdicts are in their order. Scope: score."""
    verdicts = await _verdicts(service, caller, body, body.texts)
    return Response(dumps({"verdicts": verdicts}), media_type="application/json")


async def _verdicts(service: Service, caller: Caller, body: One | Many, texts: list[str]) -> Sequence[Json]:
    find = service.desk.communities.moderator
    moderator = await asyncio.to_thread(find, body.channel) if body.channel else find()
    return await service.score(caller, Checking(moderator, body.explain), texts)
