"""What each community's model has learned: its versions, approving one and rolling one back."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from comity.review.learning import versions
from comity.review.learning.lessons import read_lessons
from comity.review.learning.refit import last_tried, missing
from comity.server.access import Admin, Reviewer
from comity.server.api.shapes import Community, Id, Json
from comity.server.service import TheService
from comity.store.schema import EVERYWHERE

router = APIRouter(prefix="/models", tags=["learning"])


class Version(BaseModel):
    id: int
    created: float
    base: str
    state: Literal["live", "waiting", "replaced", "refused", "rolled back", "dropped", "other base"]
    reason: str
    figures: Json = Field(description="A pair is the figure without this version and with it.")
    approver: str | None
    repairs: int = Field(description="How often it has been fitted again, to unlearn decisions.")


class Versions(BaseModel):
    channel: str
    base: str
    needs_approval: bool = Field(description="Whether the rules take any action other than review.")
    live: int | None
    approved: int | None = Field(description="The version that gives the Perspective scores.")
    decisions: int
    missing: int = Field(description="About how many more decisions the next candidate needs.")
    versions: list[Version]


@router.get("", response_model=Versions)
def get_versions(service: TheService, _: Reviewer, channel: Community = EVERYWHERE) -> Json:
    """A community's versions, the newest first. Scope: review."""
    with service.desk.store.read() as connection:
        lessons = read_lessons(connection, channel, {})
        wanted = missing(lessons, last_tried(connection, channel, service.desk.communities.base))
    return versions.list_versions(service.desk, channel) | {"decisions": len(lessons), "missing": wanted}


@router.post("/{version}/approval", status_code=204)
def approve(version: Id, service: TheService, caller: Admin) -> None:
    """Let a version trigger actions and give its community's Perspective scores. Scope: admin."""
    versions.approve(service.desk, version, caller.name)


@router.post("/{version}/rollback", status_code=204)
def roll_back(version: Id, service: TheService, caller: Reviewer) -> None:
    """Give a version up for the one before it. Scope: review or, once it has been approved, admin."""
    versions.roll_back(service.desk, version, caller.name, caller.may("admin"))
