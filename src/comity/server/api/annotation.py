"""Labelling events in three stages, the agreement on them, and exporting the majority's labels."""

from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import Field, StringConstraints

from comity.review.annotation import stages
from comity.review.annotation.agreement import agreement
from comity.review.annotation.export import export
from comity.rules.norms import Target
from comity.server.access import Admin, Reviewer
from comity.server.api.shapes import Body, Community, Id, Json, Text
from comity.server.service import TheService
from comity.store.schema import EVERYWHERE

router = APIRouter(prefix="/annotation", tags=["annotation"])
Stage = Literal[1, 2, 3]
Filled = Annotated[Text, StringConstraints(min_length=1, max_length=400, pattern=r"\S")]


class Meaning(Body):
    """The template for the platform."""

    span: Filled
    kind: Literal["emoji", "text"]
    meaning: Filled

    def __str__(self) -> str:
        return f"{self.span} is {self.kind} that means {self.meaning}"


class Fact(Body):
    """The template for the streamer."""

    streamer: Filled
    fact: Filled

    def __str__(self) -> str:
        return f"{self.streamer} {self.fact}"


class Labels(Body):
    stage: Stage
    norms: list[Literal[(*stages.NORMS, "non-identifiable")]] | None = Field(  # type: ignore[valid-type]
        max_length=20, description="Null leaves the event at this stage."
    )
    target: Target | Literal["non-identifiable"] | None = None
    knowledge: list[Meaning | Fact] = Field([], max_length=10)


class Adopted(Body):
    statement: Text = Field(max_length=1000)


class Export(Body):
    stage: Stage
    channel: Community = EVERYWHERE


@router.get("/next")
def get_next(service: TheService, caller: Reviewer, channel: Community = EVERYWHERE) -> Json:
    """The caller's next `event`, which may be null, and the `norms` to choose from. Scope: review."""
    return {"event": stages.next_event(service.desk, caller.name, channel), "norms": stages.NORMS}


@router.get("/events/{item}")
def get_event(item: Id, service: TheService, caller: Reviewer) -> Json:
    """As much of an event as the caller's stage shows. Stage 4 is the end. Scope: review."""
    return stages.event(service.desk, item, caller.name)


@router.post("/events/{item}/labels")
def post_labels(item: Id, body: Labels, service: TheService, caller: Reviewer) -> Json:
    """Label the stage that is due, for good. The answer is the event at the next stage. Scope: review."""
    statements = [" ".join(str(one).split()) for one in body.knowledge]
    return stages.label(service.desk, item, caller.name, body.stage, body.norms, body.target, statements)


@router.post("/events/{item}/knowledge", status_code=204)
def adopt(item: Id, body: Adopted, service: TheService, caller: Reviewer) -> None:
    """Add one of an event's statements to those of its channel. Scope: review."""
    stages.adopt(service.desk, item, body.statement, caller.name)


@router.get("/agreement")
def get_agreement(service: TheService, caller: Reviewer, channel: Community = EVERYWHERE) -> list[Json]:
    """For each stage, how many events have exact, partial and majority agreement. Scope: review."""
    with service.desk.store.read() as connection:
        return agreement(connection, channel, caller.name)


@router.post("/export", response_class=Response, responses={200: {"content": {"application/x-ndjson": {}}}})
def post_export(body: Export, service: TheService, caller: Admin) -> Response:
    """A stage's majority labels as an events file. The caller cannot label these afterwards. Scope: admin."""
    return Response(
        export(service.desk, body.channel, body.stage, caller.name), media_type="application/x-ndjson"
    )
