"""Twitch's HTTP API, within its rate limit."""

import asyncio
import time
from typing import Any, NamedTuple

import httpx2

from comity.platforms.connector import PlatformError, TryLater, Unsure
from comity.platforms.tokens import Tokens
from comity.platforms.twitch import timing
from comity.platforms.twitch.addresses import address, no_such_channel
from comity.platforms.twitch.login import LOG_IN, Login, lacking, scope_advice
from comity.platforms.web import NEVER_SENT, certificates

# The bucket is full again within a minute, whatever our clock says.
_LONGEST_WAIT = 60


class Refused(PlatformError):
    """An answer from 400 to 499 that is about the request itself. `said` is Twitch's reason."""

    def __init__(self, status: int, said: str) -> None:
        super().__init__(f"Twitch refused, with error {status}: {said}")
        self.status, self.said = status, said


class Moderating(NamedTuple):
    """The query by which a call says where it acts, and as whom."""

    broadcaster_id: str
    moderator_id: str


class Helix:
    def __init__(self, login: Login) -> None:
        self.login = login
        #: Each channel's id by its login. Chat tells them too.
        self.ids: dict[str, str] = {}
        self._client: httpx2.AsyncClient | None = None
        self._remaining, self._reset = 1, 0.0
        self._flying = self._answers = 0
        self._queue, self._looking_up = asyncio.Lock(), asyncio.Lock()

    async def moderating(self, channel: str, *scopes: str) -> Moderating:
        tokens = await self.login.tokens()
        if missing := lacking(tokens, scopes):
            raise PlatformError(scope_advice(missing))
        async with self._looking_up:
            if channel not in self.ids:
                if not (users := (await self.call("GET", "/users", {"login": channel}))["data"]):
                    raise no_such_channel(channel)
                self.ids[channel] = users[0]["id"]
        return Moderating(self.ids[channel], str(tokens.account_id))

    async def call(self, method: str, path: str, query: dict[str, Any], body: Any = None) -> dict[str, Any]:
        await self.reserve()
        try:
            return await self.send(method, path, query, body)
        finally:
            self.release()

    async def reserve(self) -> None:
        """Wait until one more request is within the limit. It counts against it until `release`."""
        async with self._queue:
            while self._flying >= max(self._remaining, time.monotonic() >= self._reset):
                await asyncio.sleep(timing.TICK)
            self._flying += 1

    def release(self) -> None:
        self._flying -= 1

    async def send(self, method: str, path: str, query: dict[str, Any], body: Any = None) -> dict[str, Any]:
        """Raises `Unsure` only for a request that changes something."""
        tokens = await self.login.tokens()
        answer = await self._request(method, path, query, body, tokens)
        if answer.status_code == 401 and "scope" not in answer.text.lower():
            tokens = await self.login.tokens(refused=tokens)
            answer = await self._request(method, path, query, body, tokens)
        try:
            found = dict(answer.json())
        except (ValueError, TypeError):
            found = {}
        if answer.is_success and (method != "GET" or isinstance(found.get("data"), list)):
            return found
        said = str(found.get("message") or answer.reason_phrase).replace(tokens.access, "...")[:300]
        raise self._error(method, answer.status_code, said, tokens)

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    async def _request(
        self, method: str, path: str, query: dict[str, Any], body: Any, tokens: Tokens
    ) -> httpx2.Response:
        url, verify = address("HELIX"), await asyncio.to_thread(certificates)
        self._client = self._client or httpx2.AsyncClient(verify=verify, timeout=timing.ANSWER)
        headers = {"Authorization": f"Bearer {tokens.access}", "Client-Id": tokens.client_id}
        answers = self._answers
        try:
            answer = await self._client.request(method, url + path, params=query, json=body, headers=headers)
        except httpx2.HTTPError as error:
            cause = f"Twitch did not answer at {url} ({type(error).__name__})."
            unsent = method == "GET" or isinstance(error, NEVER_SENT)
            raise (TryLater(cause, 2) if unsent else Unsure(cause)) from None
        self._note_limit(answer, overtaken=self._answers > answers)
        return answer

    def _note_limit(self, answer: httpx2.Response, overtaken: bool) -> None:
        """An answer that another has overtaken must not give back what that one has spent."""
        self._answers += 1
        remaining, reset = (answer.headers.get(f"Ratelimit-{name}", "") for name in ("Remaining", "Reset"))
        if remaining.isdecimal() and reset.isdecimal():
            self._remaining = min(int(remaining), self._remaining) if overtaken else int(remaining)
            self._reset = time.monotonic() + min(int(reset) - time.time(), _LONGEST_WAIT)

    def _error(self, method: str, status: int, said: str, tokens: Tokens) -> Exception:
        if status == 429:
            wait = self._reset - time.monotonic() if not self._remaining else 0
            return TryLater(f"Twitch asks to slow down: {said}", max(wait, 1))
        if status == 401:
            return PlatformError(f"Twitch does not accept the login for this ({said}). {LOG_IN}")
        if status == 403:
            return PlatformError(
                f"{tokens.account} is not a moderator of this channel. Have its broadcaster type "
                f"/mod {tokens.account} in chat, or log in as someone who is: comity login twitch"
            )
        if 400 <= status < 500:
            return Refused(status, said)
        cause = f"Twitch's answer was not usable (status {status})."
        return TryLater(cause, 2) if method == "GET" else Unsure(cause)
