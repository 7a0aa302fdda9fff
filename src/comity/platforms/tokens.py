"""A platform's OAuth tokens, in a file of `COMITY_HOME` that only its owner can read."""

import asyncio
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


class TokenFile:
    """Any number of processes may share one."""

    def __init__(self, platform: str) -> None:
        self.path = home() / "tokens" / f"{platform}.json"
        self._platform = platform

    def load(self) -> Tokens | None:
        try:
            return Tokens(**json.loads(self.path.read_bytes()))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._unusable(error) from None
        except (ValueError, TypeError):
            raise PlatformError(
                f"{self.path} is damaged. Log in again: comity login {self._platform}"
            ) from None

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
                if (tokens := self.load()) == stale:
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
            raise self._unusable(error) from None

    def _unusable(self, error: OSError) -> PlatformError:
        return PlatformError(
            f"Cannot use {self.path} ({error.strerror}). This user must be able to write in COMITY_HOME."
        )

    def _write(self, tokens: Tokens) -> None:
        with replacing(self.path) as draft:
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8") as file:
                json.dump(asdict(tokens), file)
                file.flush()
                os.fsync(file.fileno())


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
