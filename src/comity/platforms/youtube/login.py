"""The API key, and a moderator's login by Google's device code."""

import asyncio
import os
import re
from dataclasses import replace
from functools import partial
from typing import Any

import httpx2

from comity.errors import InputError
from comity.files import replacing
from comity.platforms.connector import PlatformError, TryLater
from comity.platforms.tokens import DeviceCode, TokenFile, Tokens, login_status, usable
from comity.platforms.web import certificates, configured_address
from comity.platforms.youtube.clock import Clock
from comity.readers.logs.exports import list_at, text_at

_URLS = {"API": "https://youtube.googleapis.com/youtube/v3", "AUTH": "https://oauth2.googleapis.com"}
# The other scope that moderates, youtube.force-ssl, is closed to device logins.
SCOPE = "https://www.googleapis.com/auth/youtube"
NO_SCOPE = "The YouTube login lacks the right to moderate. Run comity login youtube, and tick every box."

_KEY = re.compile(r"[!-~]{1,200}")
_EARLY, _PAUSE = 60, 5
_CLIENT = (
    "In the Google Cloud console, under Credentials, create an OAuth client of the type "
    '"TVs and Limited Input devices", and give its id and its secret.'
)
_AGAIN = "Log in again: comity login youtube"
_ADVICE = {
    "invalid_client": f"Google does not take this client id and secret. {_CLIENT}",
    "deleted_client": f"The OAuth client has been deleted. {_CLIENT}",
    "access_denied": f"The login was declined, or the account is not a test user of your project. {_AGAIN}",
    "expired_token": f"The code ran out before it was entered. {_AGAIN}",
    "invalid_grant": (
        "The YouTube login was revoked or has run out, as it does after seven days while your Google project "
        f"is in testing. {_AGAIN}"
    ),
}


_usable = partial(usable, absent="Acting on YouTube needs a moderator's login. Run: comity login youtube")


class Login:
    """Holds no state of its own: all is in the token files."""

    def __init__(self, clock: Clock | None = None) -> None:
        self._clock, self._file = clock or Clock(), TokenFile("youtube")
        self._key_path = self._file.path.with_suffix(".key")

    def key(self) -> str | None:
        """`COMITY_YOUTUBE_API_KEY`, or else the stored key."""
        key = os.environ.get("COMITY_YOUTUBE_API_KEY", "").strip()
        if not key and self._key_path.exists():
            key = self._key_path.read_text(encoding="utf-8", errors="replace").strip()
        if key and not _KEY.fullmatch(key):
            raise PlatformError("The YouTube API key holds spaces or odd characters. Copy it again.")
        return key or None

    def save_key(self, key: str | None) -> None:
        """Store the API key, or delete it."""
        if key is None:
            self._key_path.unlink(missing_ok=True)
            return
        # PowerShell may put a byte order mark before what it pipes.
        if not _KEY.fullmatch(key := key.removeprefix("\ufeff").strip()):
            raise InputError("That is not an API key. Copy it from the Google Cloud console's Credentials.")
        self._key_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self._key_path) as draft:
            draft.touch(mode=0o600)
            draft.write_text(key, encoding="utf-8")

    async def start(self, client_id: str | None = None, client_secret: str | None = None) -> DeviceCode:
        """Begin a login. By default, with the last login's client."""
        client_id, client_secret = (client_id or "").strip(), (client_secret or "").strip()
        if not (client_id and client_secret) and (last := await asyncio.to_thread(self._file.load)):
            client_id = client_id or last.client_id
            client_secret = client_secret or (last.client_secret if client_id == last.client_id else None)
        if not (client_id and client_secret):
            raise InputError(f"A YouTube login needs a client id and a client secret. {_CLIENT}")
        answer = await asyncio.to_thread(_post, "device/code", client_id=client_id, scope=SCOPE)
        if "device_code" not in answer:
            raise PlatformError(_advice(answer))
        shown = (answer["verification_url"], answer["user_code"], self._clock.now() + answer["expires_in"])
        return DeviceCode(
            *shown, answer.get("interval", _PAUSE), answer["device_code"], client_id, client_secret
        )

    async def finish(self, code: DeviceCode) -> dict[str, Any]:
        """Wait until the code has been entered, save the tokens and return `status()`. May be cancelled."""
        interval, answer = code.interval, dict[str, Any]()
        while "access_token" not in answer:
            await self._clock.sleep(interval)
            if self._clock.now() > code.expires:
                raise PlatformError(_ADVICE["expired_token"])
            try:
                answer = await asyncio.to_thread(_post, "token", **code.grant)
            except TryLater:
                continue
            if answer.get("error") not in (None, "authorization_pending", "slow_down"):
                raise PlatformError(_advice(answer))
            interval += _PAUSE * (answer.get("error") == "slow_down")
        blank = Tokens(code.client_id, "", "", 0, [], client_secret=code.client_secret)
        tokens = await asyncio.to_thread(_with_account, self._granted(blank, answer))
        await asyncio.to_thread(self._file.save, tokens)
        return await asyncio.to_thread(self.status)

    async def tokens(self, reading: bool = False) -> Tokens:
        """Tokens that are good now. Raises `PlatformError` with what to do, or `TryLater`."""
        tokens = await asyncio.to_thread(self._file.load)
        if reading and not tokens:
            raise PlatformError(
                "Reading YouTube needs an API key. Make one in the Google Cloud console, under Credentials, "
                "and give it to comity login youtube --key, or set COMITY_YOUTUBE_API_KEY."
            )
        tokens = _usable(tokens)
        return tokens if tokens.expires > self._clock.now() + _EARLY else await self.renewed(tokens)

    async def renewed(self, stale: Tokens) -> Tokens:
        return _usable(await self._file.renewed(stale, self._renew))

    def status(self) -> dict[str, Any]:
        """`logged_in`, `account`, `client_id`, `scopes`, `missing_scopes`, `problem` and `key`.

        `problem` says what is wrong and what to do. `key` says whether there is an API key.
        """
        tokens, key = None, None
        try:
            tokens, key = self._file.load(), self.key()
            problem = tokens.problem if tokens else None
        except PlatformError as error:
            problem = str(error)
        missing = [SCOPE] if tokens and SCOPE not in tokens.scopes else []
        return login_status(tokens, problem, missing, NO_SCOPE if missing else None) | {
            "key": key is not None,
        }

    async def logout(self) -> str:
        """Delete the tokens and have Google revoke them. Return what happened, in words."""
        try:
            if not (tokens := await asyncio.to_thread(self._file.load)):
                return "Nobody is logged in to YouTube."
            await asyncio.to_thread(_post, "revoke", token=tokens.refresh)
        except (PlatformError, TryLater):
            return "Logged out, but Google was not told. Remove Comity in your Google account's connections."
        finally:
            await asyncio.to_thread(self._file.delete)
        return "Logged out of YouTube."

    def _renew(self, stale: Tokens) -> Tokens:
        client = {"client_id": stale.client_id, "client_secret": stale.client_secret or ""}
        answer = _post("token", **client, grant_type="refresh_token", refresh_token=stale.refresh)
        if "access_token" not in answer:
            return replace(stale, problem=_advice(answer))
        return self._granted(stale, answer)

    def _granted(self, old: Tokens, answer: dict[str, Any]) -> Tokens:
        return replace(
            old,
            access=answer["access_token"],
            refresh=answer.get("refresh_token", old.refresh),
            expires=self._clock.now() + answer["expires_in"],
            scopes=answer.get("scope", "").split() or old.scopes,
        )


def address(service: str) -> str:
    """The address of the service `API` or `AUTH`."""
    return configured_address(f"COMITY_YOUTUBE_{service}_URL", _URLS[service])


def _post(path: str, **form: str) -> dict[str, Any]:
    """Google's answer, which may be a refusal."""
    url = f"{address('AUTH')}/{path}"
    try:
        answer = httpx2.post(url, data=form, timeout=20, verify=certificates())
        if answer.status_code < 500 and answer.status_code != 429:
            return dict(answer.json())
    except (httpx2.HTTPError, ValueError, TypeError):
        pass
    raise TryLater("Google's login service does not answer. Check the network, and try again.", _PAUSE)


def _advice(answer: dict[str, Any]) -> str:
    error = text_at(answer, "error") or text_at(answer, "error_code")
    return _ADVICE.get(error or "") or f"Google refused the login ({error}). {_AGAIN}"


def _with_account(tokens: Tokens) -> Tokens:
    """With the channel's name and id. A login works without them, so a spent quota does not undo it."""
    try:
        answer = httpx2.get(
            f"{address('API')}/channels",
            params={"part": "snippet", "mine": "true"},
            headers={"Authorization": f"Bearer {tokens.access}"},
            timeout=20,
            verify=certificates(),
        )
        channel = list_at(answer.json(), "items")[0]
    except (httpx2.HTTPError, ValueError, IndexError):
        return tokens
    return replace(tokens, account=text_at(channel, "snippet", "title"), account_id=text_at(channel, "id"))
