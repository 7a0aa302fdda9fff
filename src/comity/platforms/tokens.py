"""A platform's OAuth tokens, in a file of `COMITY_HOME` that only its owner can read."""

import asyncio
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from filelock import FileLock

from comity.files import home, replacing
from comity.platforms.connector import PlatformError


@dataclass(frozen=True)
class Tokens:
    """
    :param expires: when `access` ends, in Unix seconds.
    :param account: the name of whoever logged in.
    :param problem: why the platform no longer takes these tokens, and what to do.
    """

    client_id: str
    access: str = field(repr=False)
    refresh: str = field(repr=False)
    expires: float
    scopes: list[str]
    account: str | None = None
    account_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    problem: str | None = None


@dataclass(frozen=True)
class DeviceCode:
    """A login that has begun. `user_code` is to be entered at `address` before `expires`, in Unix seconds."""

    address: str
    user_code: str
    expires: float
    interval: float
    device_code: str = field(repr=False)
    client_id: str
    client_secret: str | None = field(default=None, repr=False)

    @property
    def grant(self) -> dict[str, str]:
        """The form that asks whether the code has been entered."""
        form = {"client_id": self.client_id, "device_code": self.device_code}
        form["grant_type"] = "urn:ietf:params:oauth:grant-type:device_code"
        return form | ({"client_secret": self.client_secret} if self.client_secret else {})


class TokenFile:
    """Any number of processes may share one. The methods that are not `async` wait for a renewal."""

    def __init__(self, platform: str) -> None:
        self.path = home() / "tokens" / f"{platform}.json"
        self._platform = platform

    def load(self) -> Tokens | None:
        with suppress(PermissionError):  # the lock says what to do about that
            if not self.path.exists():
                return None
        # Windows cannot replace a file that is being read, and a renewal would lose its new tokens.
        with self._lock():
            return self._read()

    def save(self, tokens: Tokens) -> None:
        with self._lock():
            self._write(tokens)

    def delete(self) -> None:
        with self._lock():
            self.path.unlink(missing_ok=True)

    async def renewed(self, stale: Tokens, renew: Callable[[Tokens], Tokens]) -> Tokens | None:
        """Save and return `renew(stale)`. If the file has changed meanwhile, return what it holds instead.

        `renew` blocks, on a thread and under the file's lock. So no two processes spend the same refresh
        token, and cancelling cannot come between spending one and saving the next.
        """

        def swap() -> Tokens | None:
            with self._lock():
                if (tokens := self._read()) == stale:
                    self._write(tokens := renew(stale))
                return tokens

        return await asyncio.to_thread(swap)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                yield
        except OSError as error:
            raise PlatformError(
                f"Cannot use {self.path} ({error.strerror}). This user must be able to write in COMITY_HOME."
            ) from None

    def _read(self) -> Tokens | None:
        try:
            return Tokens(**json.loads(self.path.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise PlatformError(
                f"{self.path} is damaged. Log in again: comity login {self._platform}"
            ) from None

    def _write(self, tokens: Tokens) -> None:
        with replacing(self.path) as draft:
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8") as file:
                json.dump(asdict(tokens), file)
                file.flush()
                os.fsync(file.fileno())


def usable(tokens: Tokens | None, absent: str) -> Tokens:
    """:param absent: what to say if nobody is logged in."""
    if tokens is None or tokens.problem:
        raise PlatformError((tokens and tokens.problem) or absent)
    return tokens


def login_status(
    tokens: Tokens | None, problem: str | None, missing: list[str], advice: str | None
) -> dict[str, Any]:
    """How a login stands, with no secret in it. `advice` says what to do about the `missing` scopes."""
    return {
        "logged_in": tokens is not None and problem is None,
        "account": tokens and tokens.account,
        "client_id": tokens and tokens.client_id,
        "scopes": tokens.scopes if tokens else [],
        "missing_scopes": missing,
        "problem": problem or advice,
    }
