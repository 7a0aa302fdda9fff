"""Who is calling, and whether they may."""

import asyncio
from typing import Annotated, Any

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer

from comity.server.limits import Refusal
from comity.server.service import Caller, Service
from comity.store.keys import digest

_BEARER = HTTPBearer(auto_error=False, scheme_name="key", description="A key from `comity keys add`.")


def bearer(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


async def by_key(request: Request, secret: str | None, scope: str) -> Caller:
    if not secret:
        raise Refusal(401, "no key", "This needs an API key. Make one with: comity keys add NAME")
    service: Service = request.app.state.service
    if (hashed := digest(secret)) not in service.keys:  # it may have been added a moment ago
        await asyncio.to_thread(service.refresh)
    if not (caller := service.keys.get(hashed)):
        raise Refusal(401, "bad key", "The API key is not valid. It may have been revoked.")
    return allowed(request, caller, scope)


def allowed(request: Request, caller: Caller, scope: str) -> Caller:
    """From here on, refusals are counted against this caller."""
    request.state.caller = caller.name
    if not caller.may(scope):
        raise Refusal(403, "scope", f"This needs the scope {scope}, which {caller.name} does not have.")
    return caller


def needs(scope: str) -> Any:
    async def check(request: Request, _: Annotated[object, Security(_BEARER)]) -> Caller:
        return await by_key(request, bearer(request), scope)

    return Depends(check)


Scorer = Annotated[Caller, needs("score")]
Chatter = Annotated[Caller, needs("chat")]
Reviewer = Annotated[Caller, needs("review")]
Admin = Annotated[Caller, needs("admin")]
