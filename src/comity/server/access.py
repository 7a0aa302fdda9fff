"""Who is calling, and whether they may."""

import asyncio
from hmac import compare_digest
from typing import Annotated, Any

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer

from comity.server.limits import Refusal
from comity.server.service import Caller, Service
from comity.store.keys import digest
from comity.store.users import User, logged_in

_BEARER = HTTPBearer(auto_error=False, scheme_name="key", description="A key from `comity keys add`.")
_SCOPES_OF = {"owner": frozenset({"admin"}), "moderator": frozenset({"score", "review"})}
CSRF_HEADER = "X-CSRF-Token"


def bearer(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def sent_key(request: Request) -> str | None:
    """The key from any of the places where Google's clients put it."""
    return request.query_params.get("key") or request.headers.get("x-goog-api-key") or bearer(request)


async def by_key(request: Request, secret: str | None, scope: str) -> Caller:
    if not secret:
        raise Refusal(401, "no key", "This needs an API key. Make one with: comity keys add NAME")
    service: Service = request.app.state.service
    if not (caller := await service.caller(digest(secret))):
        raise Refusal(401, "bad key", "The API key is not valid. It may have been revoked.")
    return allowed(request, caller, scope)


def cookie_name(request: Request) -> str:
    """A browser sends a host's cookies to all of its ports, where other servers may run."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"comity_{port}" if port.isascii() and port.isdigit() else "comity"


def login_token(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


def csrf_token(login: str) -> str:
    return digest(f"csrf {login}")


async def by_login(request: Request) -> User:
    token = login_token(request)
    if not (user := await asyncio.to_thread(logged_in, request.app.state.service.desk.store, token)):
        raise Refusal(401, "no login", "Log in to the console first.")
    sent = request.headers.get(CSRF_HEADER, "")
    if request.method != "GET" and not compare_digest(sent.encode(), csrf_token(token).encode()):
        raise Refusal(403, "csrf", "This page belongs to an earlier login. Reload it.")
    return user


async def identify(request: Request, scope: str) -> Caller:
    """By key or, from the console, by cookie."""
    if (secret := bearer(request)) or not (login_token(request) or CSRF_HEADER in request.headers):
        return await by_key(request, secret, scope)
    user = await by_login(request)
    return allowed(request, Caller(user.name, _SCOPES_OF[user.role]), scope)


def allowed(request: Request, caller: Caller, scope: str) -> Caller:
    """From here on, refusals are counted against this caller."""
    request.state.caller = caller.name
    if not caller.may(scope):
        raise Refusal(403, "scope", f"This needs the scope {scope}, which {caller.name} does not have.")
    return caller


async def _as_owner(request: Request) -> User:
    """No key will do, so that none can make further keys or invite an owner."""
    user = await by_login(request)
    allowed(request, Caller(user.name, _SCOPES_OF[user.role]), "admin")
    return user


def needs(scope: str) -> Any:
    async def check(request: Request, _: Annotated[object, Security(_BEARER)]) -> Caller:
        return await identify(request, scope)

    return Depends(check)


Scorer = Annotated[Caller, needs("score")]
Chatter = Annotated[Caller, needs("chat")]
Reviewer = Annotated[Caller, needs("review")]
Admin = Annotated[Caller, needs("admin")]
Person = Annotated[User, Depends(by_login)]
Owner = Annotated[User, Depends(_as_owner)]
