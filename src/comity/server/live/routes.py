"""Connecting channels to platforms, and saying how far Comity may act there."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from comity.errors import InputError
from comity.platforms import twitch, youtube
from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.twitch.blocked_terms import with_blocked_terms
from comity.review import rulebook
from comity.review.live import connections, progress
from comity.rules.actions import Action
from comity.rules.editing import with_action
from comity.server.access import Admin, Reviewer
from comity.server.api.shapes import Body, Channel, Json, Name, Text
from comity.server.console.rules import get_rules
from comity.server.limits import Refusal
from comity.server.live import platforms
from comity.server.live.logins import Logins
from comity.server.live.platforms import PLATFORMS
from comity.server.live.shapes import Imported, LiveDetail, LiveSummary, LoggedOut, PlatformLogin
from comity.server.service import TheService

router = APIRouter()


async def _logins(request: Request) -> Logins:
    return request.app.state.logins


TheLogins = Annotated[Logins, Depends(_logins)]


class Connecting(Body):
    platform: platforms.Name
    target: Text = Field(
        max_length=500, description="A Twitch channel or a YouTube video: its name or address."
    )
    channel: Channel | None = Field(None, description="Its name in Comity. By default, after the target.")


class ActingChange(Body):
    acting: bool | None = Field(None, description="Whether moderators' decisions are carried out.")
    automatic: list[Name] | None = Field(
        None, max_length=100, description="The norms that act by themselves."
    )
    spike: int | None = Field(None, ge=1, le=1000, description="The most accounts acted on in a minute.")


class NormAction(Body):
    norm: Name
    action: Name = Field(description="As in a rules file, such as `timeout 10m`.")


class Client(Body):
    client_id: Name | None = Field(None, description="By default, the last login's.")
    client_secret: Name | None = Field(None, description="For YouTube.")


class Key(Body):
    key: Name | None = Field(description="Null deletes it.")


@contextmanager
def _asking_platform() -> Iterator[None]:
    try:
        yield
    except PlatformError as error:
        raise Refusal(400, "platform", str(error)) from None
    except TryLater as error:
        raise Refusal(503, "platform", str(error), retry=error.seconds) from None


@router.get("/live", response_model=list[LiveSummary])
def list_live(service: TheService, _: Reviewer) -> list[Json]:
    """Each connected channel's state, alarm and progress in sending. Scope: review."""
    return progress.list_live(service.desk)


@router.post("/live", response_model=LiveDetail)
def connect(body: Connecting, service: TheService, caller: Admin) -> Json:
    """Follow a chat, watching only. Naming a connected channel moves it to this chat. Scope: admin."""
    target = PLATFORMS[body.platform].target(body.target)
    channel = body.channel or (target if body.platform == "twitch" else f"{body.platform}-{target}".lower())
    connections.connect(service.desk, channel, body.platform, target, caller.name)
    return progress.detail(service.desk, channel)


@router.get("/live/{channel}", response_model=LiveDetail)
def get_live(channel: Channel, service: TheService, _: Reviewer) -> Json:
    """A connected channel with its gaps, norms, cleared phrases and latest actions. Scope: review."""
    return progress.detail(service.desk, channel)


@router.patch("/live/{channel}", status_code=204)
def set_acting(channel: Channel, body: ActingChange, service: TheService, caller: Admin) -> None:
    """Switch acting on or off, for moderators' decisions and for each norm. Scope: admin."""
    connections.set_acting(service.desk, channel, caller.name, **dict(body))


@router.delete("/live/{channel}", status_code=204)
def disconnect(channel: Channel, service: TheService, caller: Admin) -> None:
    """Stop following. Waiting actions are cancelled, and the stored chat stays. Scope: admin."""
    connections.disconnect(service.desk, channel, caller.name)


@router.post("/live/{channel}/reconnect", status_code=204)
def reconnect(channel: Channel, service: TheService, caller: Reviewer) -> None:
    """Connect afresh, as after a failure. Scope: review."""
    connections.reconnect(service.desk, channel, caller.name)


@router.put("/live/{channel}/rule", status_code=204)
def set_action(channel: Channel, body: NormAction, service: TheService, caller: Admin) -> None:
    """Set one norm's action in the channel's rules, which become its own. Scope: admin."""
    if body.norm not in service.desk.communities.moderator(channel).rules.norms:
        raise InputError(f"The rules of {channel} do not have the norm {body.norm!r} switched on.")
    rules = get_rules(service, caller, channel)
    text = with_action(rules["text"], body.norm, Action.parse(body.action))
    rulebook.put_rules(service.desk, channel, text, caller.name, rules["version"])


@router.post("/live/{channel}/blocked-terms", response_model=Imported)
async def import_terms(channel: Channel, request: Request, service: TheService, caller: Admin) -> Json:
    """Add the terms that are blocked on Twitch to the channel's rules. Scope: admin."""
    link = await asyncio.to_thread(progress.detail, service.desk, channel)
    if not isinstance(connector := request.app.state.supervisor.connector(link["platform"]), twitch.Twitch):
        raise InputError("Only Twitch tells a channel's blocked terms.")
    with _asking_platform():
        terms = await connector.blocked_terms(link["target"])

    def add() -> int:
        rules = get_rules(service, caller, channel)
        text, added = with_blocked_terms(rules["text"], "rules", terms, service.desk.communities.model)
        if added:
            rulebook.put_rules(service.desk, channel, text, caller.name, rules["version"])
        return added

    return {"found": len(terms), "added": await asyncio.to_thread(add)}


@router.get("/platforms", response_model=dict[str, PlatformLogin], response_model_exclude_unset=True)
def get_logins(logins: TheLogins, caller: Reviewer) -> Json:
    """Who is logged in to each platform, and for admins any code that waits. Scope: review."""
    hidden = {} if caller.may("admin") else {"code": None}
    return {platform: logins.status(platform) | hidden for platform in PLATFORMS}


@router.post("/platforms/{platform}/login", response_model=PlatformLogin, response_model_exclude_unset=True)
async def log_in(platform: platforms.Name, body: Client, logins: TheLogins, caller: Admin) -> Json:
    """Begin a login. It is complete once the `code` has been entered at its address. Scope: admin."""
    client = (body.client_id, body.client_secret) if platform == "youtube" else (body.client_id,)
    with _asking_platform():
        await logins.start(platform, caller.name, *client)
    return await asyncio.to_thread(logins.status, platform)


@router.delete("/platforms/{platform}/code", status_code=204)
async def cancel_login(platform: platforms.Name, logins: TheLogins, _: Admin) -> None:
    """Give up a login that has begun. Scope: admin."""
    await logins.cancel(platform)


@router.delete("/platforms/{platform}/login", response_model=LoggedOut)
async def log_out(platform: platforms.Name, logins: TheLogins, caller: Admin) -> Json:
    """Revoke and delete the tokens. Scope: admin."""
    with _asking_platform():
        return {"message": await logins.log_out(platform, caller.name)}


@router.put("/platforms/youtube/key", status_code=204)
def set_key(body: Key, logins: TheLogins, caller: Admin) -> None:
    """Store the API key for reading YouTube. No route gives it back. Scope: admin."""
    youtube.Login().save_key(body.key)
    logins.changed("youtube", caller.name, "change platform key")
