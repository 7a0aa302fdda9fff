"""What the queue's page needs besides /v1: chat and watches across channels, and whom a wave holds."""

from fastapi import APIRouter

from comity.review import channels, waves
from comity.rules.norms import DESCRIPTIVE
from comity.server.access import Reviewer
from comity.server.api.shapes import Body, Community, Id, Json, Name
from comity.server.service import TheService
from comity.store import messages as stored
from comity.store.schema import EVERYWHERE

router = APIRouter()
_LINES_SHOWN = 100


class Spared(Body):
    account: Name


@router.get("/norms")
async def get_norms(service: TheService, _: Reviewer) -> list[str]:
    return [name for name in service.desk.communities.norms if name not in DESCRIPTIVE]


@router.get("/chat")
def get_chat(service: TheService, _: Reviewer, channel: Community = EVERYWHERE) -> list[Json]:
    with service.desk.store.read() as connection:
        rows = channels.recent_rows(connection, channel, _LINES_SHOWN)
    return [stored.as_json(row) | {"channel": row.channel} for row in rows if row.source != "feedback"]


@router.get("/watches")
def get_watches(service: TheService, _: Reviewer) -> list[Json]:
    return channels.list_watches(service.desk, EVERYWHERE)


@router.get("/waves/{item}")
def get_accounts(item: Id, service: TheService, _: Reviewer) -> list[Json]:
    return waves.accounts(service.desk, item)


@router.post("/waves/{item}/spared", status_code=204)
def spare(item: Id, body: Spared, service: TheService, caller: Reviewer) -> None:
    waves.spare(service.desk, item, body.account, caller.name)
