"""A community's versions, as moderators see, approve and roll back them."""

from typing import Any

from sqlalchemy import Connection, Row, select

from comity.errors import Conflict, NotFound
from comity.review.desk import Desk
from comity.review.learning.stored import acts
from comity.store.schema_learning import model_versions as versions

SHOWN = [column for column in versions.c if column.name not in ("marks", "correction")]
EMPTIED = {"marks": None, "correction": None}


def history(connection: Connection, channel: str) -> list[Row[Any]]:
    """The newest first, without their weights."""
    query = select(*SHOWN).where(versions.c.channel == channel).order_by(versions.c.id.desc())
    return list(connection.execute(query))


def list_versions(desk: Desk, channel: str) -> dict[str, Any]:
    communities = desk.communities
    communities.refresh()
    learned, rules = communities.learned(channel), communities.moderator(channel).rules
    live, approved = (version.id if version else 0 for version in (learned.under(rules), learned.approved))

    def state(row: Row[Any]) -> str:
        if row.state != "passed":
            return row.state
        if row.base != communities.base:
            return "other base"
        if row.id == live:
            return "live"
        return "waiting" if learned.newest and row.id == learned.newest.id else "replaced"

    with desk.store.read() as connection:
        rows = history(connection, channel)
    keys = "id", "created", "base", "reason", "figures", "approver", "repairs"
    return {
        "channel": channel,
        "base": communities.base,
        "needs_approval": acts(rules),
        "live": live or None,
        "approved": approved or None,
        "versions": [{key: getattr(row, key) for key in keys} | {"state": state(row)} for row in rows],
    }


def find(desk: Desk, version: int) -> Row[Any]:
    with desk.store.read() as connection:
        if not (row := connection.execute(select(*SHOWN).where(versions.c.id == version)).first()):
            raise NotFound(f"There is no version {version}.")
    return row


def approve(desk: Desk, version: int, actor: str) -> None:
    """Let a version trigger actions and give the community's Perspective scores."""
    channel = find(desk, version).channel
    with desk.changing(actor, "approve model", channel, version=version) as connection:
        usable = [row for row in history(connection, channel) if row.state == "passed"]
        usable = [row for row in usable if row.base == desk.communities.base]
        if version not in (row.id for row in usable):
            raise Conflict(f"Version {version} cannot be used any more.")
        if newer := next((row.id for row in usable if row.approver and row.id >= version), None):
            raise Conflict(f"Version {newer} has been approved already.")
        connection.execute(versions.update().where(versions.c.id == version).values(approver=actor))


def roll_back(desk: Desk, version: int, actor: str, by_owner: bool) -> None:
    """The version before it takes its place, or else the base model."""
    with desk.changing(actor, "roll back model", find(desk, version).channel, version=version) as connection:
        row = connection.execute(select(*SHOWN).where(versions.c.id == version)).first()
        if not row or row.state != "passed":
            raise Conflict(f"Version {version} is no longer in use.")
        if row.approver and not by_owner:
            raise Conflict(f"An owner has approved version {version}, so only an owner can roll it back.")
        values = {"state": "rolled back", "reason": f"{actor} rolled it back.", **EMPTIED}
        connection.execute(versions.update().where(versions.c.id == version).values(values))
