"""What every request passes through: the limits on its body, its error answer, and the count of both."""

import asyncio
import time
from collections.abc import Callable, Mapping

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comity.errors import Conflict, InputError, NotFound, StoreError, TextTooLong
from comity.server.access import sent_key
from comity.server.limits import Refusal, overloaded
from comity.server.service import Service, complain
from comity.store.columns import storable
from comity.store.keys import digest

# How an API words its errors.
Wording = Callable[[Refusal], Response]
KINDS = (Refusal, HTTPException, RequestValidationError, InputError, StoreError, Exception)
_OURS: dict[type, tuple[int, str]] = {
    NotFound: (404, "not found"),
    Conflict: (409, "conflict"),
    TextTooLong: (413, "text too long"),
}
_NO_KEY = "(no valid key)"
_WRONG_ADDRESS = "There is no such route. Perspective's start with /v1alpha1, and /docs lists the others."


def own_wording(refusal: Refusal) -> Response:
    body = {"error": {"cause": refusal.cause, "message": storable(refusal.message)}}
    return JSONResponse(body, refusal.status, refusal.headers)


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        refusal = Refusal(
            error.status_code, "not found" if error.status_code > 400 else "invalid", f"{error.detail}."
        )
        refusal.headers.update(error.headers or {})
        return refusal
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if isinstance(first.get("input"), bytes):
            return Refusal(400, "invalid", "The body must be JSON, with Content-Type: application/json.")
        return Refusal(400, "invalid", f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
    if isinstance(error, StoreError):
        complain(error)
        return Refusal(503, "database", "The database cannot be used just now. Try again shortly.", retry=5)
    if isinstance(error, InputError):
        return Refusal(*_OURS.get(type(error), (400, "invalid")), str(error))
    return Refusal(500, "bug", "Comity has failed. The server's log says where.")


class Refusals:
    """:param wordings: by the start of the paths that each is for."""

    def __init__(self, service: Service, wordings: Mapping[str, Wording]) -> None:
        self._service, self._wordings = service, wordings

    async def answer(self, request: Request, error: Exception) -> Response:
        refusal = as_refusal(error)
        caller = self._caller(request)
        if isinstance(error, HTTPException) and error.status_code == 404 and caller != _NO_KEY:
            refusal = Refusal(404, "wrong address", _WRONG_ADDRESS)
        if refusal.cause not in ("not found", "conflict"):
            self._service.metrics.refused(caller, refusal.cause)
        path = request.scope["path"]
        return next((word for start, word in self._wordings.items() if path.startswith(start)), own_wording)(
            refusal
        )

    def _caller(self, request: Request) -> str:
        """A body can be refused before its key is looked at."""
        known = self._service.keys.get(digest(sent_key(request) or ""))
        return getattr(request.state, "caller", known.name if known else _NO_KEY)


class Gate:
    """Reads the body whole, within the limits, before any route sees it."""

    def __init__(self, app: ASGIApp, service: Service, refusals: Refusals) -> None:
        self._app, self._service, self._refusals = app, service, refusals
        self._in_hand = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, unread = time.perf_counter(), list[Message]()

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
                route = getattr(scope.get("route"), "path", "other")
                self._service.metrics.requests.labels(route, message["status"]).observe(
                    time.perf_counter() - started
                )
            await send(message)

        async def receiving() -> Message:
            return unread.pop() if unread else await receive()

        try:
            unread.append(await self._body(scope, receive))
            if self._in_hand >= self._service.limits.requests:
                raise overloaded()
        except Refusal as refusal:
            return await (await self._refusals.answer(Request(scope), refusal))(scope, receive, sending)
        if unread[0]["type"] == "http.request":
            self._in_hand += 1
            try:
                await self._app(scope, receiving, sending)
            finally:
                self._in_hand -= 1
        return None

    async def _body(self, scope: Scope, receive: Receive) -> Message:
        limits, body = self._service.limits, bytearray()
        announced = next((int(value) for name, value in scope["headers"] if name == b"content-length"), 0)
        try:
            async with asyncio.timeout(limits.body_seconds):
                while max(announced, len(body)) <= limits.body_bytes:
                    message = await receive()
                    body += message.get("body", b"")
                    if not message.get("more_body") and len(body) <= limits.body_bytes:
                        return {**message, "body": bytes(body)}
        except TimeoutError:
            raise Refusal(
                408, "slow body", f"A body must arrive within {limits.body_seconds:g} seconds."
            ) from None
        raise Refusal(413, "body too large", f"A request's body may have {limits.body_bytes:,} bytes.")
