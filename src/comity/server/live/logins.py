"""Logging in to a platform from the console, by device code."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from comity.errors import ComityError
from comity.platforms.tokens import DeviceCode
from comity.review.desk import Desk
from comity.review.live.connections import retry_failed
from comity.server.live.platforms import PLATFORMS
from comity.store import audit


class Logins:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._waiting: dict[str, asyncio.Task[None]] = {}
        #: For each platform, the `code` that waits to be entered, or the `failure` of the last attempt.
        self._attempts: dict[str, dict[str, Any]] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            for platform in list(self._waiting):
                await self.cancel(platform)

    def status(self, platform: str) -> dict[str, Any]:
        """Blocks on the platform's files."""
        attempt = {"code": None, "failure": None} | self._attempts.get(platform, {})
        return PLATFORMS[platform].login().status() | attempt

    async def start(self, platform: str, actor: str, *client: str | None) -> None:
        """:param client: the application's id and, for YouTube, its secret."""
        login = PLATFORMS[platform].login()
        code = await login.start(*client)
        await self.cancel(platform)
        self._attempts[platform] = {"code": {"user_code": code.user_code, "address": code.address}}
        self._waiting[platform] = asyncio.create_task(self._finish(platform, login, code, actor))

    async def cancel(self, platform: str) -> None:
        self._attempts.pop(platform, None)
        if task := self._waiting.pop(platform, None):
            task.cancel()
            await asyncio.wait([task])

    async def log_out(self, platform: str, actor: str) -> str:
        await self.cancel(platform)
        said = await PLATFORMS[platform].login().logout()
        await asyncio.to_thread(self.changed, platform, actor, "log out of platform")
        return said

    def changed(self, platform: str, actor: str, action: str) -> None:
        with self._desk.store.write() as connection:
            audit.record(connection, actor, action, platform=platform)
            retry_failed(connection, platform)

    async def _finish(self, platform: str, login: Any, code: DeviceCode, actor: str) -> None:
        try:
            await login.finish(code)
            await asyncio.to_thread(self.changed, platform, actor, "log in to platform")
            self._attempts[platform] = {}
        except ComityError as error:
            self._attempts[platform] = {"failure": str(error)}
