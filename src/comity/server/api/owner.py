"""What the server's owner looks back on: the audit log, and the requests that were refused."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from comity.server.access import Admin
from comity.server.api.shapes import Json
from comity.server.service import TheService
from comity.store import audit
from comity.store.keys import recent_refusals

router = APIRouter(tags=["server"])


class AuditEntry(BaseModel):
    id: int
    time: float
    actor: str
    action: str
    channel: str
    detail: Json


class Refused(BaseModel):
    caller: str
    cause: str
    count: int


@router.get("/audit", response_model=list[AuditEntry])
def get_audit(
    service: TheService, _: Admin, before: Annotated[int | None, Query(ge=0, lt=2**53)] = None
) -> list[Json]:
    """Who did what, a hundred entries at a time, the newest first. Scope: admin."""
    with service.desk.store.read() as connection:
        return audit.entries(connection, before)


@router.get("/refusals", response_model=list[Refused])
def get_refusals(service: TheService, _: Admin, days: Annotated[int, Query(ge=1, le=366)] = 7) -> list[Json]:
    """Refused requests by key and cause, the most frequent first. Days begin in UTC. Scope: admin."""
    service.metrics.save_refusals(service.desk.store)
    with service.desk.store.read() as connection:
        return recent_refusals(connection, days)
