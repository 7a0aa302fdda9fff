"""A moderator's login: getting it by device code, keeping it valid and ending it."""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import httpx2

from comity.errors import InputError
from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.tokens import DeviceCode, TokenFile, Tokens, login_status, usable
from comity.platforms.twitch import timing
from comity.platforms.twitch.addresses import address
from comity.platforms.web import certificates

# The first three are to act. EventSub names moderators only with all eight.
SCOPES = (
    *(f"moderator:manage:{what}" for what in ("banned_users", "chat_messages", "warnings")),
    *(f"moderator:read:{what}" for what in ("blocked_terms", "chat_settings", "unban_requests")),
    *(f"moderator:read:{what}" for what in ("moderators", "vips")),
)
LOG_IN = "Log in as one of the channel's moderators, in the console or with: comity login twitch"
_REGISTER = (
    "Register an application at https://dev.twitch.tv/console/apps with the redirect URL http://localhost "
    "and the client type Public, and give its client id (--client-id)."
)
_REVOKED = f"Twitch no longer accepts the login: it was revoked, or unused for 30 days. {LOG_IN}"
_RENEWED_EARLY, _RETRY = 60, 5

_usable = partial(usable, absent=f"Nobody is logged in to Twitch. {LOG_IN}")


def lacking(tokens: Tokens, scopes: tuple[str, ...] = SCOPES) -> list[str]:
    granted = {*tokens.scopes, *(scope.replace(":manage:", ":read:") for scope in tokens.scopes)}
    return [scope for scope in scopes if scope not in granted]


def scope_advice(scopes: list[str]) -> str:
    return f"The Twitch login lacks {', '.join(scopes)}. Log in again and allow all: comity login twitch"


class Login:
    """The one Twitch login in `COMITY_HOME`. A running `Twitch`, in any process, takes up a change by itself.

    It holds nothing open. Its methods raise `PlatformError`, or `TryLater` if Twitch does not answer.
    """

    def __init__(self) -> None:
        self.file = TokenFile("twitch")
        self._validated: tuple[str, float] = ("", 0.0)
        self._checking = asyncio.Lock()

    async def start(self, client_id: str | None = None) -> DeviceCode:
        """Begin a login. By default, the client id is the present login's."""
        client_id = (client_id or "").strip() or (await asyncio.to_thread(self.status))["client_id"]
        if not client_id or not re.fullmatch(r"[\w-]{1,100}", client_id, re.ASCII):
            raise InputError(f"A login needs a client id, which is letters and digits. {_REGISTER}")
        form = {"client_id": client_id, "scopes": " ".join(SCOPES)}
        status, body = await asyncio.to_thread(_ask, "/device", form)
        if status != 200:
            raise PlatformError(f"Twitch does not know that client id. {_REGISTER}")
        with _understood():
            expires, interval = time.time() + body["expires_in"], float(body.get("interval", 5))
            return DeviceCode(
                body["verification_uri"], body["user_code"], expires, interval, body["device_code"], client_id
            )

    async def finish(self, code: DeviceCode) -> dict[str, Any]:
        """Wait until the code has been entered, save the tokens and return `status()`. May be cancelled."""
        form, interval = code.grant | {"scopes": " ".join(SCOPES)}, code.interval
        while time.time() < code.expires:
            await asyncio.sleep(interval)
            try:
                status, body = await asyncio.to_thread(_ask, "/token", form)
            except TryLater:
                continue
            if status == 200:
                await asyncio.to_thread(self.file.save, _issued(body, Tokens(code.client_id, "", "", 0, [])))
                await self.tokens()
                return await asyncio.to_thread(self.status)
            if body.get("message") == "slow_down":
                interval += 5
            elif body.get("message") != "authorization_pending":
                break
        raise PlatformError("The code was declined or has expired. Start the login again for a new one.")

    def status(self) -> dict[str, Any]:
        """`logged_in`, `account`, `client_id`, `scopes`, `missing_scopes` and `problem`, from the file alone.

        `problem` says what is wrong and what to do. It is `None` if all is well or nobody has logged in.
        """
        try:
            tokens = self.file.load()
            problem = tokens.problem if tokens else None
        except PlatformError as error:
            tokens, problem = None, str(error)
        missing = lacking(tokens) if tokens else []
        return login_status(tokens, problem, missing, scope_advice(missing) if missing else None)

    async def logout(self) -> str:
        """Delete the tokens and have Twitch revoke them. Return what happened, as a sentence."""
        try:
            tokens = await asyncio.to_thread(self.file.load)
        except PlatformError:
            tokens = None
        await asyncio.to_thread(self.file.delete)
        if tokens is None or tokens.problem:
            return "Nobody is logged in to Twitch."
        try:
            await asyncio.to_thread(_ask, "/revoke", {"client_id": tokens.client_id, "token": tokens.access})
        except TryLater:
            return (
                "The tokens are deleted, but Twitch did not answer. To revoke them, disconnect the "
                "application at https://www.twitch.tv/settings/connections"
            )
        return "Logged out of Twitch."

    async def tokens(self, refused: Tokens | None = None) -> Tokens:
        """Tokens that Twitch has validated within the hour, renewed first if they have expired.

        :param refused: tokens that have just had a 401.
        """
        async with self._checking:
            tokens = _usable(await asyncio.to_thread(self.file.load))
            if tokens == refused or tokens.expires < time.time() + _RENEWED_EARLY:
                tokens = _usable(await self.file.renewed(tokens, _refresh))
            access, when = self._validated
            if access == tokens.access and time.time() < when + timing.VALIDATION:
                return tokens
            if valid := await self._validate(tokens):
                return valid
            tokens = _usable(await self.file.renewed(tokens, _refresh))
            return await self._validate(tokens) or _usable(await self.file.renewed(tokens, _revoked))

    async def _validate(self, tokens: Tokens) -> Tokens | None:
        status, body = await asyncio.to_thread(_ask, "/validate", None, tokens.access)
        if status == 401:
            return None
        with _understood():
            valid = replace(
                tokens, account=body["login"], account_id=body["user_id"], scopes=body["scopes"] or []
            )
        self._validated = tokens.access, time.time()
        return tokens if valid == tokens else _usable(await self.file.renewed(tokens, lambda _: valid))


def _refresh(tokens: Tokens) -> Tokens:
    form = {"grant_type": "refresh_token", "refresh_token": tokens.refresh, "client_id": tokens.client_id}
    status, body = _ask("/token", form)
    if status == 200:
        return _issued(body, tokens)
    if "secret" in str(body.get("message")):
        return _revoked(tokens, f"Twitch renews only a public application's login. {_REGISTER}")
    return _revoked(tokens)


def _revoked(tokens: Tokens, problem: str = _REVOKED) -> Tokens:
    return replace(tokens, access="", refresh="", problem=problem)


def _issued(body: dict[str, Any], before: Tokens) -> Tokens:
    with _understood():
        return replace(
            before,
            access=body["access_token"],
            refresh=body["refresh_token"],
            expires=time.time() + body["expires_in"],
            scopes=body.get("scope") or before.scopes,
        )


def _ask(path: str, form: dict[str, str] | None, token: str | None = None) -> tuple[int, dict[str, Any]]:
    """No error repeats a word of the request or the answer, since either may hold a token."""
    url, headers = address("AUTH"), {"Authorization": f"OAuth {token}"} if token else {}
    try:
        with httpx2.Client(verify=certificates(), timeout=timing.ANSWER, headers=headers) as client:
            answer = client.post(url + path, data=form) if form else client.get(url + path)
    except httpx2.HTTPError as error:
        cause = type(error).__name__
        raise TryLater(f"Cannot reach Twitch at {url} ({cause}). Check the connection.", _RETRY) from None
    if answer.status_code not in (200, 400, 401, 403):
        raise TryLater(f"Twitch's login answered with error {answer.status_code}. Try again soon.", _RETRY)
    with _understood():
        return answer.status_code, dict(answer.json()) if answer.content else {}


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError):
        cause = f"The answer from {address('AUTH')} is not one of Twitch's. Check the connection."
        raise TryLater(cause, _RETRY) from None
