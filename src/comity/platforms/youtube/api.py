"""One request to the YouTube Data API: its credentials, its units and what its refusal means."""

import asyncio
from collections.abc import Mapping
from typing import Any

import httpx2

from comity.platforms.connector import PlatformError, TryLater, Unsure
from comity.platforms.web import NEVER_SENT, certificates
from comity.platforms.youtube.login import NO_SCOPE, Login, address
from comity.platforms.youtube.quota import Cost, Quota
from comity.readers.logs.exports import list_at, text_at, texts_in
from comity.replaying.wording import shortened

_PAUSE = 5
_SPENT = {"quotaExceeded", "dailyLimitExceeded"}
_TOO_FAST = {"rateLimitExceeded", "userRateLimitExceeded", "userRequestsExceedRateLimit"}
_NEW_KEY = (
    "Copy the key again from the Google Cloud console, under Credentials, and give it to "
    "comity login youtube --key, or set COMITY_YOUTUBE_API_KEY."
)
_PROTECTED = "YouTube does not let Comity act on the channel's owner or on a moderator."
_NOT_ENABLED = "Enable YouTube Data API v3 for your project in the Google Cloud console, under Library."
# The first that fits counts.
_ADVICE = {
    "API_KEY_INVALID keyInvalid keyExpired": f"Google does not take this YouTube API key. {_NEW_KEY}",
    "API_KEY_SERVICE_BLOCKED API_KEY_HTTP_REFERRER_BLOCKED API_KEY_IP_ADDRESS_BLOCKED ipRefererBlocked": (
        "The YouTube API key is restricted. In the Google Cloud console, under Credentials, let it use "
        "YouTube Data API v3 from this machine's address."
    ),
    "SERVICE_DISABLED accessNotConfigured": _NOT_ENABLED,
    "ACCESS_TOKEN_SCOPE_INSUFFICIENT": NO_SCOPE,
    "liveChatEnded liveChatNotFound": "The chat has ended. Give the address of the present stream.",
    "liveChatDisabled": "The chat is switched off. Switch it on in YouTube Studio.",
    "modificationNotAllowed liveChatBanInsertionNotAllowed": _PROTECTED,
    "invalidChannelId liveChatUserNotFound": "YouTube does not know this account. It may have been closed.",
    "invalidLiveChatBanId": "YouTube does not know this ban. Lift it in YouTube Studio, under Community.",
}
_NO_MODERATOR = (
    "The YouTube login may not moderate this chat. Have the owner make it a moderator, or log in as one: "
    "comity login youtube"
)
_NOT_PUBLIC = (
    "This chat is private or for members. Log in as a moderator with comity login youtube, and remove the "
    "API key, so that Comity reads with the login."
)


class Refused(PlatformError):
    """:ivar reasons: Google's names for the cause."""

    def __init__(self, message: str, reasons: set[str]) -> None:
        super().__init__(message)
        self.reasons = reasons


class Api:
    def __init__(self, login: Login, quota: Quota) -> None:
        self._login, self._quota = login, quota
        self._http = httpx2.AsyncClient(base_url=address("API"), timeout=20, verify=certificates())

    async def call(
        self, method: str, path: str, cost: Cost, query: Mapping[str, Any], body: Any = None
    ) -> Any:
        """The answer's JSON. Raises `PlatformError`, `TryLater` (`Spent` for the quota) or `Unsure`."""
        request = self._http.build_request(method, path, params=query, json=body)
        if not cost.is_action and (key := await asyncio.to_thread(self._login.key)):
            request.headers["X-Goog-Api-Key"] = key
            return await self._read(await self._send(request, cost), cost)
        tokens = await self._login.tokens(reading=not cost.is_action)
        request.headers["Authorization"] = f"Bearer {tokens.access}"
        if (answer := await self._send(request, cost)).status_code == 401:
            request.headers["Authorization"] = f"Bearer {(await self._login.renewed(tokens)).access}"
            answer = await self._send(request, cost)
        return await self._read(answer, cost)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _send(self, request: httpx2.Request, cost: Cost) -> httpx2.Response:
        await asyncio.to_thread(self._quota.spend, cost)
        try:
            answer = await self._http.send(request)
        except NEVER_SENT:
            await asyncio.to_thread(self._quota.refund, cost)
            raise TryLater("YouTube cannot be reached. Check the network.", _PAUSE) from None
        except httpx2.HTTPError:
            raise Unsure("The connection to YouTube broke before its answer came.") from None
        if answer.status_code == 401:
            await asyncio.to_thread(self._quota.refund, cost)
        return answer

    async def _read(self, answer: httpx2.Response, cost: Cost) -> Any:
        try:
            body = answer.json()
        except ValueError:
            body = None
        if answer.status_code == 204 or (answer.is_success and isinstance(body, dict)):
            return body
        causes = [*list_at(body, "error", "errors"), *list_at(body, "error", "details")]
        reasons = set(texts_in(causes, "reason"))
        if reasons & _SPENT:
            await asyncio.to_thread(self._quota.refund, cost)
            raise await asyncio.to_thread(self._quota.refused)
        if answer.status_code == 429 or reasons & _TOO_FAST:
            wait = answer.headers.get("Retry-After", "")
            raise TryLater("YouTube asks Comity to slow down.", int(wait) if wait.isdecimal() else _PAUSE)
        if not answer.is_client_error:
            raise Unsure(f"YouTube gave no usable answer (status {answer.status_code}).")
        raise Refused(_advice(answer, reasons, body, cost), reasons)


def _advice(answer: httpx2.Response, reasons: set[str], body: Any, cost: Cost) -> str:
    for names, advice in _ADVICE.items():
        if reasons.intersection(names.split()):
            return advice
    if answer.status_code == 401:
        return "YouTube does not take this login. Log in again, with a channel: comity login youtube"
    if reasons & {"forbidden", "insufficientPermissions"}:
        return _NO_MODERATOR if cost.is_action else _NOT_PUBLIC
    # Google can quote the key, as when its project is suspended.
    sent = answer.request.headers
    secret = sent.get("X-Goog-Api-Key") or sent["Authorization"].removeprefix("Bearer ")
    said = (text_at(body, "error", "message") or "").replace(secret, "...")
    return f"YouTube refused with status {answer.status_code}: {shortened(said, 200)}"
