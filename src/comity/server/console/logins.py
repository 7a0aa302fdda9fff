"""Joining, logging in and out, and changing a password."""

import math
from asyncio import to_thread
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field

from comity.server.access import CSRF_HEADER, Person, cookie_name, csrf_token, login_token
from comity.server.api.shapes import Body, Json, Name, Text
from comity.server.limits import Buckets, Refusal
from comity.server.service import TheService
from comity.store import users

Password = Annotated[Text, Field(max_length=1000)]


class Attempts:
    """Limits the guessing of passwords, both from one address and at one name."""

    def __init__(self) -> None:
        self._addresses, self._names = Buckets(1 / 3, 30), Buckets(1 / 30, 8)

    def admit(self, request: Request, name: str) -> None:
        address = request.client.host if request.client else ""
        if wait := self._addresses.wait(address) or self._names.wait(users.plain_name(name)):
            message = f"Too many attempts. Try again in {math.ceil(wait)} seconds."
            raise Refusal(429, "login attempts", message, retry=wait)


async def _from_the_console(request: Request) -> None:
    """Before a login there is no token, but another site's form cannot send the header at all."""
    if request.method != "GET" and CSRF_HEADER not in request.headers:
        raise Refusal(403, "csrf", f"This needs the header {CSRF_HEADER}, which the console sends.")


router = APIRouter(dependencies=[Depends(_from_the_console)])


class Credentials(Body):
    name: Name
    password: Password


class Invitation(Body):
    token: Name


class Joining(Invitation, Credentials):
    pass


class NewPassword(Body):
    old: Password
    new: Password


@router.get("/login")
def get_login(request: Request, response: Response, service: TheService) -> Json | None:
    response.headers["Cache-Control"] = "no-store"
    user = users.logged_in(service.desk.store, token := login_token(request))
    return {"user": user._asdict(), "csrf": csrf_token(token)} if user else None


@router.post("/login", status_code=204)
async def log_in(body: Credentials, request: Request, response: Response, service: TheService) -> None:
    request.app.state.attempts.admit(request, body.name)
    if not (token := await to_thread(users.log_in, service.desk.store, body.name, body.password)):
        raise Refusal(401, "wrong password", "The name or the password is wrong.")
    _set_cookie(request, response, token)


@router.delete("/login", status_code=204)
def log_out(request: Request, response: Response, service: TheService, _: Person) -> None:
    users.log_out(service.desk.store, login_token(request))
    response.delete_cookie(cookie_name(request))


@router.post("/invited")
def invited(body: Invitation, service: TheService) -> Json:
    return {"role": users.invited_as(service.desk.store, body.token)}


@router.post("/join", status_code=204)
def join(body: Joining, request: Request, response: Response, service: TheService) -> None:
    _set_cookie(request, response, users.join(service.desk.store, body.token, body.name, body.password))


@router.put("/password", status_code=204)
async def change_password(body: NewPassword, request: Request, service: TheService, user: Person) -> None:
    request.app.state.attempts.admit(request, user.name)
    store = service.desk.store
    await to_thread(users.change_password, store, user.name, body.old, body.new, login_token(request))


def _set_cookie(request: Request, response: Response, token: str) -> None:
    # Behind a proxy, only the browser knows whether it came by HTTPS.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(
        cookie_name(request), token, users.LOGIN_SECONDS, secure=secure, httponly=True, samesite="strict"
    )
